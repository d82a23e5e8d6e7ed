import type { ApplyCall, PlanCall, Schema } from "../../../kernel/host.ts";
import { Cloud, SCHEMAS } from "./cloud.ts";

/**
 * A cloud whose objects act on each other:
 * - one that links to another's name or id is among that one's `members`, and goes when that one does;
 * - those with the same `slot`, in any case, are one object.
 */
export class Tangle extends Cloud {
  /** What its provider wants of each object beside the spec, as from an environment variable. */
  forced = {};
  /** What a create gives in spite of its plan. */
  leftOver = {};
  /** What a delete does to the other objects of its slot, in place of removing them. */
  reset: object | undefined;

  constructor(flags: Partial<Schema> = {}) {
    super();
    const members = { type: { kind: "set", element: "string" }, optional: true, computed: true };
    const plain = SCHEMAS.schema("resource", "thing");
    const attributes = { ...plain?.attributes, members, slot: { type: "string", optional: true } };
    const thing = { ...plain, ...flags, attributes };
    this.schemas = {
      ...SCHEMAS,
      schema: (mode, type) => (mode === "data" ? SCHEMAS.schema(mode, type) : thing),
    };
  }

  /** Adds to an object's members behind pravo's back. */
  attach(name: string, member: string): void {
    this.tamper(name, { members: [...this.named(name)[0].members, member].sort() });
  }

  detach(name: string, member: string): void {
    this.tamper(name, { members: this.named(name)[0].members.filter((other) => other !== member) });
  }

  override async query({ config: { key } }) {
    const names = [...this.objects.values()].map(({ name }) => name).filter((name) => name.startsWith(key));
    return { key, id: names.sort().join(" ") };
  }

  override async plan(call: PlanCall) {
    const { prior } = call;
    const config = call.config && { slot: null, ...call.config, ...this.forced };
    const proposal = await super.plan({ ...call, config });
    if (!proposal.after) return proposal;
    const isNew = proposal.action === "create" || proposal.action === "replace";
    const members = config.members ?? (isNew ? [] : prior.attributes.members);
    const isEdited = proposal.action === "none" && String(members) !== String(prior.attributes.members);
    return {
      ...proposal,
      action: isEdited ? "update" : proposal.action,
      after: { ...proposal.after, members },
    };
  }

  override async apply(call: ApplyCall) {
    const { prior, proposal } = call;
    const standing = prior && this.objects.get(prior.attributes.id);
    const applied = await super.apply(call);
    if (applied.errors) return applied;
    if (standing) this.#link(standing, (members, name) => members.filter((other) => other !== name));
    if (!applied.object) {
      for (const object of standing ? [...this.objects.values()] : [])
        if (this.reset && sharesSlot(object, standing))
          this.objects.set(object.id, { ...object, ...this.reset });
        else if (linksTo(object, standing) || sharesSlot(object, standing)) this.objects.delete(object.id);
      return applied;
    }

    const made = { ...applied.object.attributes, ...(proposal.action === "create" && this.leftOver) };
    if (standing && !call.config.members) made.members = standing.members;
    this.objects.set(made.id, made);
    this.#link(made, (members, name) => [...members, name].sort());
    return { object: { ...applied.object, attributes: made } };
  }

  #link(object, edit): void {
    for (const other of [...this.objects.values()].filter((target) => linksTo(object, target)))
      this.objects.set(other.id, { ...other, members: edit(other.members, object.name) });
  }
}

const linksTo = ({ links }, { id, name }) => links?.some((link) => link === id || link === name);
const sharesSlot = (a, b) => a.slot && a.slot.toLowerCase() === b.slot?.toLowerCase();

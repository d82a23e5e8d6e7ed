import { digestOf } from "../../model/digest.ts";
import { destroys, endsRecord, isFoundGone, protectionOf, type Change } from "../../model/plan/change.ts";
import { GONE } from "../../model/plan/reasons.ts";
import { departure, fromPlanned, toPlanned } from "../../model/planned.ts";
import {
  isFreshlyImported,
  markedOf,
  objectOf,
  unfinished,
  withDeposed,
  type RemoteObject,
  type Resource,
} from "../../model/record.ts";
import { markFound } from "../../model/secrets/echoes.ts";
import { SENSITIVE } from "../../model/secrets/redactor.ts";
import { marksIn } from "../../model/secrets/sensitivity.ts";
import { equal, type Attributes, type Path } from "../../model/value.ts";
import {
  isProtected,
  requestOf,
  resourceOf,
  type Declaration,
  type Declarer,
} from "../../planning/declaration.ts";
import { keepingSecrets } from "../../planning/ignored.ts";
import { importKeyOf } from "../../planning/import-key.ts";
import { sortDrift } from "../../planning/lingering.ts";
import { outcomeOf } from "../../planning/propose.ts";
import { isOfKind, recast } from "../../planning/recasting.ts";
import type { Proposal } from "../../ports/provider.ts";
import { departed, expectedOf, keepingProtection, type Declared } from "../agreement.ts";
import { broughtForward } from "../bookkeeping.ts";
import type { ApplyContext } from "../context.ts";
import { asImported, type Witnesses } from "./objects.ts";

/** A change that leaves the object as it is. */
type Quiet = Extract<Change, { next: unknown }>;
type OfExisting = Extract<Change, { prior: unknown }>;

const objectsIn = (resources: readonly Resource[] = []) =>
  digestOf(resources.map(({ type, attributes }) => [type, attributes]));

/**
 * Gives a change of a kept plan as it is to be applied. All in it that people were not shown is made anew from the
 * spec, the records and the providers, and what they were shown must agree with those.
 */
export class Vetting {
  constructor(
    private readonly context: ApplyContext,
    private readonly declarer: Declarer,
    private readonly witnesses: Witnesses,
    /** The transactions of the plan's earlier runs. */
    private readonly txns: ReadonlySet<string>,
  ) {}

  async vetted(change: Change): Promise<Change> {
    const { address } = change;
    const { snapshot, transaction } = this.context;
    const recorded = snapshot.resources.get(address);
    const claimedReal = this.context.real.get(address)?.value;
    // Its readers see its record, or the result that was shown, until more is borne out.
    this.context.real.delete(address);
    if (recorded && !("after" in change)) this.context.evaluation.supply(address, markedOf(recorded));
    const declaration = "after" in change ? this.#declare(change) : undefined;
    if (declaration && "after" in change && change.provisional) this.#checkGuess(change, declaration);
    if (change.action === "read") return change;

    const { changed } = transaction.record(address);
    if (this.txns.has(changed?.txn ?? "")) return this.#resumed(change, recorded);
    this.#checkRecord(change, recorded);
    this.#checkProtection(change, recorded);

    const current = { affected: snapshot.effectsOn(address), lastApplied: changed };
    if (change.import !== undefined && "prior" in change)
      return { ...(await this.#import(change)), ...current };
    if (!recorded) {
      if (change.action === "create") return change;
      throw departed(address, "the state has no such resource");
    }
    if (change.formerType !== undefined) return { ...(await this.#recast(change, recorded)), ...current };
    if (change.action === "forget") return { ...this.#forgetting(change, recorded), ...current };
    if (change.action === "create" || isFoundGone(change)) {
      await this.witnesses.requireGone(address, recorded, isFoundGone(change));
      return change;
    }
    if ("next" in change) return { ...(await this.#quiet(change, recorded, claimedReal)), ...current };
    return { ...(await this.#acting(change, recorded, declaration)), ...current };
  }

  /** What is left of it starts from its record. */
  #resumed(change: Change, recorded: Resource | undefined): Change {
    if ("next" in change && change.next && recorded)
      return this.#settled(change, withDeposed(recorded), this.witnesses.marked(change.address));
    if (!("prior" in change)) return change;
    return {
      ...change,
      protection: protectionOf(change),
      prior: { ...change.prior, preventDestroy: undefined },
    };
  }

  /** `real` is the object, if it has a drift that `next` leaves out. */
  #settled(change: Quiet, next: Resource, real?: RemoteObject | null): Change {
    const { address } = change;
    const seen = markedOf(real ? this.#found(next, real) : next);
    if (real) this.context.real.set(address, seen);
    this.context.evaluation.supply(address, seen);
    return "prior" in change ? { ...change, next, prior: next } : { ...change, next };
  }

  #declare({ address, action, type, edges }: Change): Declaration {
    const node = this.context.nodes.get(address);
    if (
      !node ||
      !("type" in node) ||
      node.kind !== (action === "read" ? "data" : "resource") ||
      node.type !== type
    )
      throw departed(address, `the spec does not declare it as a ${type} that can take a "${action}"`);
    const declaration = this.declarer.declare(node);
    const known = new Set(edges);
    const unclaimed = declaration.edges.find((edge) => !known.has(edge));
    if (unclaimed !== undefined)
      throw departed(address, `it depends on ${unclaimed}, which the plan leaves out`);
    return declaration;
  }

  /** No provider has planned it, so no provider's plan will be compared with what it shows. */
  #checkGuess(change: Declared, declaration: Declaration): void {
    const guess = fromPlanned(outcomeOf(declaration).after);
    if (change.action === "read") this.context.evaluation.supply(change.address, guess);
    else if (
      declaration.providerReads.length === 0 ||
      departure(fromPlanned(change.after).value, guess.value)
    )
      throw departed(
        change.address,
        "the plan shows values for it that neither its provider nor the spec gave",
      );
  }

  #checkRecord(change: Change, recorded: Resource | undefined): void {
    const { address, action, from, retires } = change;
    const { transaction, plan } = this.context;
    const refuse = (why: string) => departed(address, why);
    if (from !== undefined && !transaction.record(from).resource)
      throw refuse(`the state has no ${from} to move`);
    if ((from ?? change.import) !== undefined && transaction.record(address).resource)
      throw refuse("the state holds another resource there");
    if (plan.basis[from ?? address]?.revision !== transaction.record(from ?? address).revision)
      throw refuse("its revision is not the one that the plan has");
    if (!recorded) return;

    const typesShown =
      change.formerType === undefined
        ? ["prior" in change && change.prior.type, !("after" in change) && change.type]
        : [change.formerType];
    if (typesShown.some((type) => type !== false && type !== recorded.type))
      throw refuse(`it is a ${recorded.type}, and the plan shows another type`);
    if (isFoundGone(change) && !plan.destroy && this.context.nodes.get(address)?.kind === "resource")
      throw refuse("the plan forgets it, though the spec declares it");

    if ((retires !== undefined || destroys({ action })) && objectsIn(retires) !== objectsIn(recorded.deposed))
      throw refuse("its deposed objects are not those that the plan shows");
  }

  #checkProtection(change: Change, recorded: Resource | undefined): void {
    const { address } = change;
    const [was, shown] = [recorded?.preventDestroy === true, protectionOf(change)];
    const isLost = destroys(change) || endsRecord(change);
    if (shown === undefined && !(was && isLost)) return;

    const { nodes, evaluation } = this.context;
    const said = nodes.has(address)
      ? this.context.evaluate(address).lifecycle
      : evaluation.removalOf?.(address);
    const willBe = isProtected(said, recorded);
    if (isLost && (willBe || (shown === undefined && !isFoundGone(change))))
      throw departed(address, "it has prevent_destroy, which the plan does not lift");
    if (shown !== undefined && (willBe === was || willBe !== (shown === "added")))
      throw departed(
        address,
        `the plan shows its prevent_destroy as ${shown}, and the spec does not ask that`,
      );
  }

  #forgetting(change: OfExisting, recorded: Resource): Change {
    const { address } = change;
    const { nodes, evaluation } = this.context;
    if (nodes.get(address)?.kind === "resource" || !evaluation.removalOf?.(address)?.forget)
      throw departed(address, "the spec does not say to forget it");
    const shown = broughtForward(this.context, change, change.prior);
    if (objectsIn([shown, ...(shown.deposed ?? [])]) !== objectsIn([recorded, ...(recorded.deposed ?? [])]))
      throw departed(address, "its record is not the one that the plan shows");
    return { ...change, prior: recorded };
  }

  async #import(change: OfExisting): Promise<Change> {
    const { address, import: shown = "" } = change;
    const declaration = this.#declare(change);
    const { node, settings } = declaration;
    const wanted = importKeyOf(address, declaration, this.context.workspace.language.spell);
    if (!wanted || (shown !== wanted.text && !shown.includes(SENSITIVE)) || change.prior.type !== node.type)
      throw departed(address, "the spec does not import it by the id that the plan shows");
    const found = await (await this.context.connections.to(node, settings))?.import(wanted.key);
    if (!found) throw departed(address, "the object that it imports no longer exists");

    const prior = unfinished(resourceOf(declaration, found));
    this.context.workspace.redactor.learn(markedOf(prior), address);
    return this.#takingOver(change, declaration, prior);
  }

  async #recast(change: Change, recorded: Resource): Promise<Change> {
    const { address } = change;
    const declaration = keepingProtection(this.#declare(change), change, recorded, this.context.workspace);
    if (isOfKind(recorded, declaration.node) || ("prior" in change && change.prior.type !== change.type))
      throw departed(address, "the spec does not move it to the type that the plan shows");
    const prior = await recast(declaration, recorded, this.context);
    if (!("prior" in change)) {
      if (prior) throw departed(address, "it exists, though the plan has it as gone");
      return change;
    }
    if (!prior) throw departed(address, GONE);
    if (change.action !== "replace") this.#requireSameKind(declaration, prior);
    const vetted = await this.#takingOver(change, declaration, prior);
    return vetted.action === "update" ? { ...vetted, lingering: undefined } : vetted;
  }

  /** `prior` is an object that its provider has just given, and that no record holds in that form. */
  async #takingOver(change: OfExisting, declaration: Declaration, prior: Resource): Promise<Change> {
    const object = asImported(change.address, declaration.schema, change.prior.attributes, objectOf(prior));
    if (!("next" in change)) return this.#startingFrom(change, prior);
    await this.#requireNoChange(declaration, object);
    return this.#settled(change, resourceOf(keepingSecrets(declaration, prior), object, prior));
  }

  /** An update, a replace or a delete. */
  async #acting(
    change: OfExisting,
    recorded: Resource,
    declaration: Declaration | undefined,
  ): Promise<Change> {
    const claimed = broughtForward(this.context, change, change.prior).attributes;
    const found = this.#found(recorded, await this.witnesses.require(change.address, recorded, claimed));
    // The provider that it was applied with may have moved too.
    const { address, source } = recorded.provider;
    const heir = !this.context.nodes.has(address) && declaration?.provider.source === source;
    const prior = heir
      ? { ...found, provider: { ...found.provider, address: declaration.provider.address } }
      : found;
    const vetted = this.#startingFrom(change, prior);
    if (vetted.action !== "update" || !declaration) return vetted;

    this.#requireSameKind(declaration, recorded);
    const { lingering } = await this.#sorted(declaration, recorded, prior);
    return { ...vetted, lingering: lingering.length > 0 ? lingering : undefined };
  }

  #startingFrom(change: OfExisting, prior: Resource): Change {
    if (change.action !== "update") return { ...change, prior };
    const value = expectedOf(change, this.context.schemaOf(prior), prior);
    return { ...change, prior, after: toPlanned({ ...fromPlanned(change.after), value }) };
  }

  async #quiet(change: Quiet, recorded: Resource, claimed: Attributes | undefined): Promise<Change> {
    const { address } = change;
    const { context, witnesses } = this;
    const planned = change.next ?? recorded;
    const forward = (attributes: Attributes) => broughtForward(context, change, { ...planned, attributes });

    // Its edges follow the other moves of the plan, of which an earlier run may have made some.
    const essence = (resource: Resource) =>
      digestOf({ ...withDeposed(resource), ...marksIn(recorded), edges: [] });
    const isCarried = (change.action === "move" || change.action === "retire") && !change.protection;
    // The plan may have skipped it, or left it for a later plan. Its record then stays as it is, and so does its mark.
    if (isCarried && essence(forward(planned.attributes)) === essence(recorded)) {
      const real = claimed
        ? await witnesses.require(address, recorded, forward(claimed).attributes)
        : witnesses.marked(address);
      return this.#settled(change, withDeposed(recorded), real);
    }

    const declaration = keepingProtection(this.#declare(change), change, recorded, context.workspace);
    this.#requireSameKind(declaration, recorded);
    const object = await witnesses.require(
      address,
      recorded,
      forward(claimed ?? planned.attributes).attributes,
    );
    const real = this.#found(recorded, object);
    // The plan asked about the object as read, which may differ from its record in ways that are no drift.
    if ((await this.#ask(declaration, real)).action !== "none")
      await this.#requireNoChange(declaration, (await witnesses.read(address, recorded)) ?? real);

    const { lingering, attributes } = await this.#sorted(declaration, recorded, real);
    const next = resourceOf(keepingSecrets(declaration, real), { ...object, attributes }, recorded);
    return this.#settled(change, next, lingering.length > 0 ? real : undefined);
  }

  /** Which of its drift the change leaves out of the record, so that it goes on being reported. */
  async #sorted(
    declaration: Declaration,
    resource: Resource,
    real: Resource,
  ): Promise<{ lingering: readonly Path[]; attributes: Attributes }> {
    const { address } = declaration.node;
    const recorded = await this.witnesses.recorded(address, resource);
    // What a killed apply has yet to read may be its own side effect.
    const isOwed = this.context.snapshot.owedOn(address).length > 0 && !this.witnesses.marked(address);
    if (equal(recorded.attributes, real.attributes) || isOwed || isFreshlyImported(resource))
      return { lingering: [], attributes: real.attributes };

    const isAsApplied = resource.hash !== null && resource.hash === declaration.hash;
    const undrifted = async () => (isAsApplied ? undefined : this.#ask(declaration, recorded));
    return sortDrift(declaration, {
      recorded,
      real,
      proposal: await this.#ask(declaration, real),
      undrifted,
    });
  }

  #found(recorded: Resource, object: RemoteObject): Resource {
    const marks = marksIn(markFound(this.context.schemaOf(recorded), object.attributes, recorded));
    return { ...withDeposed(recorded), ...objectOf(object), ...marks };
  }

  #requireSameKind({ node }: Declaration, recorded: Resource): void {
    if (recorded.tainted || !isOfKind(recorded, node))
      throw departed(node.address, "it must be replaced, which the plan does not show");
  }

  /** The record is about to say that the object matches its declaration, and later plans will skip it on that word. */
  async #requireNoChange(declaration: Declaration, object: RemoteObject): Promise<void> {
    const { action } = await this.#ask(declaration, object);
    if (action !== "none")
      throw departed(
        declaration.node.address,
        `its provider plans to ${action} it, which the plan does not show`,
      );
  }

  async #ask(declaration: Declaration, prior: RemoteObject): Promise<Proposal> {
    const { node, settings } = declaration;
    const connection = await this.context.connections.to(node, settings);
    if (!connection) throw departed(node.address, "its provider's settings are unknown");
    return connection.preview(requestOf(declaration, objectOf(prior)));
  }
}

import type { Address } from "../../model/address.ts";
import { ensure, sortedSet } from "../../model/collections.ts";
import { destroys, mutates, type Change } from "../../model/plan/change.ts";
import type { Plan } from "../../model/plan/plan.ts";
import type { Undoing } from "../../model/plan/undoing.ts";
import type { ResourceRecord } from "../../model/record.ts";
import { mapLimited } from "../../model/schedule.ts";
import {
  ASPECTS,
  isRemoval,
  removalOf,
  shortHash,
  type Aspect,
  type Declarations,
  type Trail,
} from "../../model/trail.ts";
import { logKey } from "../../ports/keys.ts";
import type { Memory } from "../../run/checkout/memory.ts";
import { checkoutOf, memoryOf } from "../../run/checkout/opening.ts";
import { LOG_ENTRY, type LogEntry } from "../../state/log.ts";
import type { Snapshot } from "../../state/snapshot.ts";
import { trailsOf } from "../../state/trails.ts";
import type { PlanContext } from "../context.ts";
import type { Walk } from "../walk.ts";
import { isBehind, warningsOf } from "./behind.ts";
import { declarationsOf, specHashOf } from "./declarations.ts";
import { Evidence, type Applied } from "./evidence.ts";

/** A change that undoes the declaration in force. */
interface Undo extends Applied, Pick<Undoing, "address" | "effect"> {
  readonly record: ResourceRecord;
  /** The record does not say whether it has had this declaration. That matters only to a checkout that is behind. */
  readonly isGuess?: boolean;
}

/** Adds to a plan the declarations that it applies, and the transactions that it undoes. */
export async function withUndoing(made: Plan, walk: Walk, context: PlanContext): Promise<Plan> {
  const { workspace, snapshot, options } = context;
  if (made.destroy) return made;
  const declarations = declarationsOf(made, walk.graph, context);
  const plan = { ...made, declarations };
  const checkout = await checkoutOf(workspace);
  if (!checkout) return plan;

  const memory = await memoryOf(workspace, checkout, snapshot);
  holdAll(memory, plan, declarations, walk, snapshot);
  if (!options.noWrite) await memory.save();
  if (options.advisory) return plan;

  const undos = plan.changes.flatMap((change) => undoOf(change, declarations, snapshot) ?? []);
  const evidence = new Evidence(checkout, memory, plan, context);
  const { objects } = await workspace.state();
  const entries = new Map<number, Promise<LogEntry | undefined>>();
  const beginOf = ({ entry }: Trail) =>
    entry === undefined
      ? undefined
      : ensure(entries, entry, async () => (await objects.read(LOG_ENTRY, logKey(entry)))?.data);

  const judged = await mapLimited(undos, async (undo): Promise<Undoing[]> => {
    const begin = await beginOf(undo.trail);
    // Any other transaction than an apply may have recorded the work of someone else.
    const by = begin?.spec === undefined ? undo.record.changed : begin;
    if (!by) return [];
    const [{ address, effect }, { txn, actor, time }] = [undo, by];
    const standing = await evidence.standingOf(undo, begin);
    if (undo.isGuess && !isBehind({ standing })) return [];
    return [
      { address, effect, txn, actor, time, commit: by === begin ? begin.commit?.id : undefined, standing },
    ];
  });
  const undoes = judged.flat();
  return { ...plan, undoes, warnings: [...plan.warnings, ...warningsOf(undoes, workspace.now())] };
}

function hashesOf({ address, hash }: Change, declarations: Declarations) {
  const form = Object.hasOwn(declarations, address) ? declarations[address] : undefined;
  return { form, value: hash && shortHash(hash) } satisfies Record<Aspect, unknown>;
}

function undoOf(change: Change, declarations: Declarations, snapshot: Snapshot): Undo | undefined {
  const { address } = change;
  const record = snapshot.record(address);
  if (!record || !mutates(change)) return undefined;
  const [trails, hashes] = [trailsOf(record), hashesOf(change, declarations)];
  const undo = (effect: Undo["effect"], aspect: Aspect, trail: Trail) => {
    return { address, effect, record, aspect, trail, declaredAt: snapshot.storedAt(address) };
  };

  for (const aspect of ASPECTS) {
    const [trail, hash] = [trails[aspect], hashes[aspect]];
    // Only a removal from the spec is undone by a create. A `destroy` leaves the declarations as they are.
    if (!trail || !hash || !(record.resource ?? isRemoval(trail))) continue;
    if (trail.earlier?.includes(hash)) return undo(record.resource ? "revert" : "restore", aspect, trail);
  }
  const aspect = trails.form && !isRemoval(trails.form) ? "form" : "value";
  const trail = trails[aspect] ?? { hash: "" };
  const isStillDeclared = change.action === "replace" && (aspect === "value" || hashes.form === trail.hash);
  if (destroys(change) && record.resource && !isStillDeclared) return undo("destroy", aspect, trail);

  const { form, value } = trails;
  const mayRevert =
    value?.withheld && hashes.value && hashes.value !== value.hash && hashes.form === form?.hash;
  return mayRevert ? { ...undo("revert", "value", value), isGuess: true } : undefined;
}

/** Notes all that the folder declares now. Where the plan leaves a record alone, that is what the record says. */
function holdAll(memory: Memory, plan: Plan, declarations: Declarations, walk: Walk, snapshot: Snapshot) {
  memory.holdSpec(specHashOf(plan.inputs));
  const changed = new Set<Address>();
  for (const change of plan.changes) {
    const { address } = change;
    changed.add(address);
    const [trails, hashes] = [trailsOf(snapshot.record(address)), hashesOf(change, declarations)];
    for (const aspect of ASPECTS) {
      const trail = trails[aspect];
      const hash = hashes.form === null ? trail && removalOf(trail) : hashes[aspect];
      if (hash) memory.hold(address, hash);
    }
  }
  const others = [...changed];
  for (const [address, { data }] of snapshot.records) {
    if (changed.has(address) || !walk.coverage.has(address)) continue;
    const trails = trailsOf(data);
    const isDeclared = walk.visits.has(address);
    for (const aspect of ASPECTS) {
      const trail = trails[aspect];
      if (trail && isDeclared !== isRemoval(trail)) memory.hold(address, trail.hash);
      else if (trail) others.push(address);
    }
  }
  const { beyond } = snapshot;
  if (beyond) memory.holdAllBut(beyond.declared, sortedSet([...others, ...beyond.unfinished]));
}

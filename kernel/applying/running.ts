import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { PravoError, throwAll } from "../model/diagnostics.ts";
import { mutates, type Change, type FedOutput, type Tally } from "../model/plan/change.ts";
import { announcementsOf, completes, orderOf, tallyOf, type Task } from "../model/plan/order.ts";
import { schedule } from "../model/schedule.ts";
import type { Declarations } from "../model/trail.ts";
import type { SpecGraph } from "../planning/spec-graph.ts";
import { interruption, type Workspace } from "../run/workspace.ts";
import { lostClaim, type Transaction } from "../state/transaction.ts";
import type { Gate } from "../verdict/gate.ts";
import type { Step } from "../verdict/outline.ts";
import type { SavedPlan } from "../verdict/saved-plan.ts";
import type { Judgement } from "../verdict/status.ts";
import { conclusionOf } from "./account.ts";
import { audit, type Doubt } from "./audit/audit.ts";
import { Conditions } from "./conditions.ts";
import { ApplyContext } from "./context.ts";
import { madeElsewhere, Outputs } from "./outputs.ts";
import { Supervision } from "./supervision.ts";

export interface ApplyResult {
  /** Absent if there was nothing to write. */
  readonly txn?: string;
  readonly applied: Tally;
  /** The number of the plan's changes that are still to be made. */
  readonly left: number;
}

/** Thrown by an apply that began and did not get through, with what it did do. */
export class CutShort extends PravoError {
  constructor(
    { failure, diagnostics }: PravoError,
    readonly result: ApplyResult,
  ) {
    super(failure, diagnostics);
  }
}

interface Course extends Pick<Judgement, "remaining"> {
  /** The remaining steps that this run is to take. */
  readonly steps: readonly Step[];
  readonly gate: Gate;
  /** Logs the transaction. It is called once the steps are checked, and before the first. */
  readonly begin: (declarations?: Declarations) => Promise<void>;
  /** Absent if this run has made the plan, and may then have its graph. */
  readonly doubt?: Doubt;
  readonly graph?: SpecGraph;
}

/** Takes the steps, and notes in the plan's progress how far it got. */
export async function runSteps(
  workspace: Workspace,
  saved: SavedPlan,
  transaction: Transaction,
  course: Course,
): Promise<ApplyResult> {
  const [{ plan }, { remaining, steps, graph }] = [saved, course];
  const selected = new Set(steps.map(({ address }) => address));
  // A quiet step that is left out must not lend its values to the others.
  const pending = plan.changes.filter(({ address, action }) =>
    (action === "record" ? selected : remaining).has(address),
  );
  const context = new ApplyContext(
    workspace,
    transaction,
    plan,
    pending,
    await workspace.spec(),
    await workspace.packages(),
    graph,
  );
  try {
    return await take(context, saved, { ...course, pending, selected });
  } finally {
    await context.connections.close();
  }
}

async function take(
  context: ApplyContext,
  saved: SavedPlan,
  {
    remaining,
    gate,
    begin,
    doubt,
    pending,
    selected,
  }: Course & { pending: readonly Change[]; selected: ReadonlySet<Address> },
): Promise<ApplyResult> {
  const { workspace, transaction, plan } = context;
  const changes = pending.filter(({ address }) => selected.has(address));
  const work = doubt ? await audit(context, changes, doubt) : { ...plan, changes };
  await gate.confirm(work.changes, (provider) => context.settingsOf(provider)?.config);
  const { tasks, keys, prerequisites } = orderOf(work.changes, plan.namedBy);
  const earlier = plan.changes.filter(({ address }) => !remaining.has(address));
  const supervision = new Supervision(context, gate, [...tasks.values()], earlier);
  const conditions = new Conditions(context);
  await supervision.check();
  await begin(work.declarations);
  await supervision.start();
  workspace.emit({
    kind: "applying",
    operations: [...tasks.values()].reduce((sum, task) => sum + announcementsOf(task), 0),
  });

  const finished = new Map<Address, Change>();
  const carriedOut: Task[] = [];
  /** Their objects are in place, even if one that is deposed could not be destroyed. */
  const built = new Set<Address>();
  const errors: unknown[] = [];
  const culprits: Address[] = [];
  // A provider's error stops only what follows it. After any other, nothing new starts.
  let isFatal = false;
  await schedule({
    nodes: keys,
    prerequisites,
    parallelism: workspace.parallelism,
    halted: () => isFatal || workspace.interrupted || transaction.lost,
    async run(key) {
      const task = tasks.get(key);
      if (!task) return true;
      try {
        if ("after" in task.change) await context.ephemerals.openFor(task.change.address);
        conditions.before(task);
        await supervision.run(task);
        carriedOut.push(task);
        if (task.phase === "build") built.add(task.change.address);
        if (completes(task)) finished.set(task.change.address, task.change);
        conditions.after(task);
        if (task.phase === "build") context.ephemerals.noteBuilt(task.change.address);
        return true;
      } catch (error) {
        errors.push(error);
        culprits.push(task.change.address);
        isFatal ||=
          !(error instanceof PravoError) ||
          error.failure === "stale" ||
          error.failure === "refused" ||
          transaction.broken;
        return false;
      }
    },
  });

  const unfinished = new Set(
    pending
      .filter(({ address }) => !finished.has(address))
      .filter(({ action }) => action !== "record")
      .map(({ address }) => address),
  );
  const left = pending.filter((change) => mutates(change) && unfinished.has(change.address)).length;

  const note = (error: unknown) => void errors.push(error);
  const { canRead } = context;
  if (canRead) await supervision.finish().then((losses) => losses.forEach(note), note);
  const leftOut = pending.filter(({ address }) => unfinished.has(address) && !selected.has(address));
  if (canRead) {
    const made = await madeElsewhere(context, [...work.outputs, ...(work.fed ?? [])], leftOut).catch(note);
    for (const address of made ?? []) built.add(address);
  }
  if (canRead && errors.length === 0) await conditions.conclude(unfinished, note).catch(note);
  const isReady = ({ address, follows }: FedOutput) =>
    follows.every((change) => built.has(change) || !unfinished.has(change)) &&
    conditions.allow(address, note);
  const outputs = work.outputs.filter((output) => (output.after ? isReady(output) : left === 0));
  const isCutShort = finished.size < selected.size || (!canRead && supervision.hasReadsBack);
  if (isCutShort && workspace.interrupted) note(interruption());
  else if (transaction.lost && (isCutShort || outputs.length > 0)) note(lostClaim());
  if (!transaction.lost)
    await new Outputs(context, note).write(outputs, work.fed?.filter(isReady) ?? []).catch(note);

  // A data source is read again by each run that needs it.
  const done = [...finished.values()].filter(({ action }) => action !== "read").map(({ address }) => address);
  const completion = left === 0 && errors.length === 0 ? transaction.attribution() : undefined;
  await saved
    .advance((progress) => ({
      ...progress,
      done: sortedSet([...progress.done, ...done]),
      ...(progress.completed === undefined && {
        completed: completion?.time,
        completedBy: completion?.actor,
      }),
    }))
    .catch(note);
  const result = { txn: transaction.id, applied: tallyOf(carriedOut), left };
  const missed = pending
    .filter((change) => mutates(change) && selected.has(change.address) && unfinished.has(change.address))
    .map(({ address }) => address);
  transaction.conclusion = conclusionOf(workspace, result.applied, missed, errors, culprits);
  try {
    throwAll(errors);
  } catch (error) {
    throw error instanceof PravoError ? new CutShort(error, result) : error;
  }
  return result;
}

import type { Address } from "../address.ts";
import { oneLine } from "../diagnostics.ts";
import { digestOf } from "../digest.ts";
import { toJson } from "../json.ts";
import { formatPath } from "../path.ts";
import { fromPlanned, toPlanned, type Planned } from "../planned.ts";
import { markedOf, withDeposed, type Resource } from "../record.ts";
import { mask, SENSITIVE } from "../secrets/redactor.ts";
import { upToSecrets } from "../secrets/sensitivity.ts";
import { equal, partsOf, type Attributes, type Marked, type Path, type Value } from "../value.ts";
import { shellWord } from "../words.ts";
import {
  isFoundGone,
  isOfDeposed,
  protectionOf,
  tally,
  type Change,
  type OutputChange,
  type Protection,
} from "./change.ts";
import type { CheckResult } from "./checks.ts";
import type { Plan, Summary } from "./plan.ts";
import { stepDocument, type StepDocument } from "./provisioning.ts";
import { DEPOSED } from "./reasons.ts";

// What `--json` prints and what hooks are handed. Fields may be added here, and never changed or removed.

export interface SummaryDocument {
  readonly add: number;
  readonly change: number;
  readonly destroy: number;
  /** Absent if there are none. */
  readonly forget?: number;
  readonly read: number;
  readonly blast_radius: number;
}

interface Transition {
  readonly before: Value;
  /** Null at each of the paths in `unknown`. */
  readonly after: Value;
  readonly unknown: readonly string[];
}

export interface ChangeDocument extends Transition {
  readonly addr: Address;
  readonly type: string;
  /** Differs from `type` when a replace or a move changes the type. Null if nothing exists yet. */
  readonly before_type: string | null;
  readonly action: Visible["action"];
  /** Only what the spec sets. */
  readonly config: Value;
  readonly config_unknown: readonly string[];
  readonly forces_replacement: readonly string[];
  /** Of a replace that the changes to these resources call for. */
  readonly triggered_by?: readonly Address[];
  readonly reasons: readonly string[];
  readonly interrupted: boolean;
  /** The address that it is moved from, and the id that it is imported by. Either may come with any action. */
  readonly from: Address | null;
  readonly import: string | null;
  /** A replace that makes the new object first. */
  readonly create_before_destroy: boolean;
  /** A delete or a forget of an object that was replaced earlier. Its address may have another change too. */
  readonly deposed: boolean;
  /** What becomes of its protection. It may come with any action; "protect" and "unprotect" do no more. */
  readonly prevent_destroy: Protection | null;
  /** In the order in which they run. Absent if there are none. */
  readonly provisioners?: readonly StepDocument[];
}

export interface PlanDocument {
  readonly summary: SummaryDocument;
  readonly changes: readonly ChangeDocument[];
  readonly outputs: readonly (Transition & {
    name: Address;
    action: "create" | "update" | "delete";
    sensitive: boolean;
    unmasked?: true;
    retyped?: true;
  })[];
  /** The resources that are gone already and no longer wanted, so that only their records go. */
  readonly forgotten: readonly Address[];
  readonly deferred: readonly { addr: Address; waits_for: readonly Address[]; at: string | null }[];
  readonly waiting: readonly Address[];
  /** Absent unless it was made with targets or exclusions. */
  readonly partial?: Readonly<Record<"target" | "exclude" | "left_out", readonly Address[]>>;
  /** Absent if the spec has no condition and no check. */
  readonly checks?: readonly { addr: string; status: CheckResult["status"]; problems: readonly string[] }[];
  readonly stats: Readonly<Record<string, number>>;
  readonly warnings: readonly string[];
}

export interface Reveal {
  readonly showSensitive: boolean;
  /** For people: nothing huge is shortened, and nothing unchanged is left out. */
  readonly whole?: boolean;
}

export type Visible = Exclude<Change, { action: "record" | "retire" }>;

export function visibleChanges({ changes }: Plan): Visible[] {
  return changes.flatMap((change) => {
    if (change.action === "forget") return oneForEachObject(change);
    const own = change.action === "record" || change.action === "retire" ? protectionIn(change) : [change];
    return change.retires ? [...own, ...change.retires.map((old) => retirement(change, old))] : own;
  });
}

/** True if an apply would do anything that people are shown. */
export function hasVisibleChanges(plan: Plan): boolean {
  return visibleChanges(plan).length > 0 || plan.outputs.length > 0 || plan.changes.some(isFoundGone);
}

export function forgottenBy({ changes }: Plan): Address[] {
  return changes.filter(isFoundGone).map(({ address }) => address);
}

/** The counts come from the changes, since whoever stored the plan could have written others. */
export function summaryOf({ summary: { forget: _, ...summary }, changes }: Plan): Summary {
  return { ...summary, ...tally(changes) };
}

/**
 * The tags and variables that an apply takes from the plan, and that its command line may not show. Of tags and
 * the environment, nothing says which are secrets.
 */
export function otherInputs({ inputs, command }: Plan, reveal: Reveal): string[] {
  const isTyped = ([name, value]: [string, string]) =>
    [`${name}=${value}`, `--tag=${name}=${value}`]
      .flatMap((word) => [word, shellWord(word)])
      .some((word) => `${command} `.includes(` ${word} `));
  const said = (kind: string, [name, value]: [string, string | null]) =>
    value === null ? `${kind} ${name} unset` : `${kind} ${name}=${reveal.showSensitive ? value : SENSITIVE}`;
  return [
    ...Object.entries(inputs.tags).flatMap((tag) => (isTyped(tag) ? [] : said("tag", tag))),
    ...Object.entries(inputs.env).map((variable) => said("variable", variable)),
    ...(inputs.workspace === undefined ? [] : [`workspace ${inputs.workspace}`]),
    ...partsOf(inputs.variables ? shown(inputs.variables, reveal) : null).map(
      ([name, value]) => `variable ${name}=${value === SENSITIVE ? value : toJson(value)}`,
    ),
  ];
}

function protectionIn(change: Exclude<Change, Visible>): Visible[] {
  const { protection, next } = change;
  if (!protection || !next) return [];
  const action = protection === "added" ? "protect" : "unprotect";
  return [{ ...change, action, next, prior: next, reasons: [], retires: undefined }];
}

function oneForEachObject(change: Extract<Change, { action: "forget" }>): Visible[] {
  const { prior } = change;
  const deposed = (prior.deposed ?? []).map((old): Visible => ({
    ...change,
    deposed: true,
    type: old.type,
    prior: old,
    from: undefined,
  }));
  return [{ ...change, prior: withDeposed(prior) }, ...deposed];
}

function retirement({ address, dependents, outlives, interrupted }: Change, prior: Resource): Visible {
  const reasons = [DEPOSED];
  const ties = { causes: [], reads: [], edges: [], follows: [], dependents, outlives };
  return { action: "delete", deposed: true, address, type: prior.type, prior, reasons, interrupted, ...ties };
}

/** The two sides of a change, for people. Where no provider has planned it, the spec's values stand in. */
export function sidesOf(change: Visible): { before?: Marked; after?: Marked } {
  const before = "prior" in change ? markedOf(change.prior) : undefined;
  if ("next" in change) return { before, after: before };
  if (!("after" in change)) return { before };
  const [after, config] = [fromPlanned(change.after), fromPlanned(change.config)];
  if (!change.provisional) return { before, after };
  const value: Attributes = { ...after.value, ...config.value };
  return { before, after: { value, sensitive: [...after.sensitive, ...config.sensitive] } };
}

export function shown(marked: Marked, { showSensitive }: Reveal): Value {
  return showSensitive ? marked.value : mask(marked);
}

export function summaryDocument({ blastRadius, ...counts }: Summary): SummaryDocument {
  return { ...counts, blast_radius: blastRadius };
}

export function planDocument(plan: Plan, reveal: Reveal): PlanDocument {
  const { withinAge, notRead, ...stats } = plan.stats;
  return {
    summary: summaryDocument(summaryOf(plan)),
    changes: visibleChanges(plan).map((change) => changeDocument(change, reveal)),
    outputs: plan.outputs.map((output) => outputDocument(output, reveal)),
    forgotten: forgottenBy(plan),
    deferred: plan.deferred.map(({ address, waitsFor, at }) => ({
      addr: address,
      waits_for: [...waitsFor],
      at: at ?? null,
    })),
    waiting: [...plan.waiting],
    partial: partialDocument(plan),
    checks: plan.checks?.map(({ address, status, failures }) => ({
      addr: address,
      status,
      problems: failures.map(({ summary }) => summary),
    })),
    stats: { ...stats, within_refresh_age: withinAge, not_read: notRead },
    warnings: plan.warnings.map(oneLine),
  };
}

export function partialDocument({ options = {}, leftOut }: Plan): PlanDocument["partial"] {
  const { target = [], exclude = [] } = options;
  return leftOut && { target, exclude, left_out: leftOut };
}

export function changeDocument(change: Visible, reveal: Reveal): ChangeDocument {
  const config = "config" in change ? change.config : undefined;
  const { before, after } = sidesOf(change);
  const named = (paths: readonly Path[]) =>
    (reveal.showSensitive ? paths : upToSecrets(paths, before, after, config)).map(formatPath);
  return {
    addr: change.address,
    type: change.type,
    before_type: "prior" in change ? (change.formerType ?? change.prior.type) : null,
    action: change.action,
    ...transition(before, after, reveal),
    config: config ? shown(config, reveal) : null,
    config_unknown: named(config?.unknown ?? []),
    forces_replacement: change.action === "replace" ? named(change.forcesReplacement) : [],
    triggered_by: change.action === "replace" ? change.triggeredBy : undefined,
    reasons: [...change.reasons],
    interrupted: change.interrupted,
    from: change.from ?? null,
    import: change.import ?? null,
    create_before_destroy: change.action === "replace" && change.createFirst === true,
    deposed: isOfDeposed(change),
    prevent_destroy: protectionOf(change) ?? null,
    provisioners: change.provisioners?.map((step) => stepDocument(step, reveal.showSensitive)),
  };
}

/** The plan hides such an output on both sides, so it has to say that the apply will not. */
export function losesMask({ before, after }: OutputChange): boolean {
  return Boolean(before?.sensitive.length) && after?.sensitive.length === 0 && after.unknown.length === 0;
}

/** Its two sides look alike, and differ in type, as a list does from a set. */
export function isRetyped({ before, after }: OutputChange): boolean {
  if (!before || !after || !equal(before.value, fromPlanned(after).value)) return false;
  return digestOf(before.type) !== digestOf(after.type);
}

function outputDocument(output: OutputChange, reveal: Reveal): PlanDocument["outputs"][number] {
  const { address, before, after } = output;
  return {
    name: address,
    action: before ? (after ? "update" : "delete") : "create",
    ...transition(before ?? undefined, after ? fromPlanned(after) : undefined, reveal),
    sensitive: [before, after].some((side) => side && side.sensitive.length > 0),
    unmasked: losesMask(output) || undefined,
    retyped: isRetyped(output) || undefined,
  };
}

function transition(before: Marked | undefined, after: Marked | undefined, reveal: Reveal): Transition {
  // What is secret on one side is hidden on both.
  const sensitive = [...(before?.sensitive ?? []), ...(after?.sensitive ?? [])];
  const side = (marked?: Marked): Planned =>
    toPlanned({ value: shown({ value: marked?.value ?? null, sensitive }, reveal), sensitive: [] });
  const { value, unknown } = side(after);
  return { before: side(before).value, after: value, unknown: unknown.map(formatPath) };
}

// The only module that plugins and the CLI import from the kernel.

export { Kernel } from "./kernel.ts";
export type { Workspace, WorkspaceOptions } from "./workspace.ts";

export { addressOf, formatPath, isUnder, parseAddress, parsePath, type Address } from "./model/address.ts";
export { forgets, mutates, type Action, type Change, type OutputChange, type Tally } from "./model/change.ts";
export { messageOf, oneLine, PravoError } from "./model/diagnostics.ts";
export type { Diagnostic, Failure, Position } from "./model/diagnostics.ts";
export { diff, type Diff } from "./model/diff.ts";
export { describeAge, describeSpan, parseDuration } from "./model/duration.ts";
export { parseJson, toJson } from "./model/json.ts";
export { ExactNumber, parseNumber } from "./model/number.ts";
export { fromPlanned, toPlanned } from "./model/planned.ts";
export { SENSITIVE } from "./model/redactor.ts";
export type * from "./model/schema.ts";
export * from "./model/value.ts";
export { count, listSome, onlyFlag, shellWord } from "./model/words.ts";

export type * from "./ports/events.ts";
export type {
  Approvals,
  ChangeReview,
  Conflict,
  HookContext,
  Hooks,
  HookSubjects,
  Verdict,
  Voice,
} from "./ports/hooks.ts";
export type * from "./ports/plugin.ts";
export type * from "./ports/provider.ts";
export type { Runtime } from "./ports/runtime.ts";
export type * from "./ports/spec.ts";
export * from "./ports/store.ts";

export type { PlanOptions } from "./planning/context.ts";
export { makePlan } from "./planning/planner.ts";
export { REFRESH_MODES, type Refresh } from "./planning/refresher.ts";

export { applyPlan, Overtaken, type ApplyOptions, type ApplyResult } from "./applying/apply.ts";
export { inputChanges } from "./applying/selection.ts";

export * from "./plans/documents.ts";
export * from "./plans/drift-document.ts";
export { collectPlans, STALE_GRACE, type Collected, type Collection } from "./plans/gc.ts";
export { encodePlanFile, inMemory, openPlanFile } from "./plans/plan-file.ts";
export type { Drift, Plan, Progress, SavedPlan, Stats } from "./plans/plan.ts";
export { releaseReservations } from "./plans/reservation.ts";
export { reviewPlan } from "./plans/review.ts";
export { isOpen, type Status } from "./plans/status.ts";
export {
  judgeStoredPlan,
  listPlans,
  looksLikePlanId,
  openStoredPlan,
  planSummaryDocument,
  resolvePlanId,
  storePlan,
  type StoredPlan,
} from "./plans/stored.ts";

export { listResources, readHistory, readOutputs, showResource, type History } from "./operations/records.ts";
export { recover, type Recovery } from "./operations/recover.ts";
export { forget, listClaims, unlock } from "./operations/repair.ts";
export { initialise, inspectSpec, outlineSpec, validateSpec, type Outlined } from "./operations/spec.ts";
export { pullState, pushState } from "./operations/transfer.ts";
export { explain, type Cause } from "./operations/why.ts";
export { probeStore, unsafeStore } from "./state/probe.ts";
export { verifyState } from "./state/verify.ts";
export * from "./exports/seal.ts";
export * from "./exports/plans.ts";
export * from "./exports/lifecycle.ts";
export * from "./exports/tfstate.ts";
export * from "./exports/team.ts";
export * from "./exports/viewer.ts";
export * from "./exports/cue.ts";

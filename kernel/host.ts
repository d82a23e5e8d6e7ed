// What a command or a program may import: the operations, on top of all that a plugin gets.

export * from "./index.ts";

export { byAddress, sortedSet } from "./model/collections.ts";
export { oneLine } from "./model/diagnostics.ts";
export { differences } from "./model/differences.ts";
export { describeSpan } from "./model/duration.ts";
export { reachable, reversed } from "./model/graph.ts";
export { matchElements, type Weighing } from "./model/pairing.ts";
export { isOfDeposed, protectionOf, tally, type Protection, type Tally } from "./model/plan/change.ts";
export {
  changeDocument,
  forgottenBy,
  hasVisibleChanges,
  isRetyped,
  losesMask,
  otherInputs,
  partialDocument,
  planDocument,
  shown,
  sidesOf,
  summaryOf,
  visibleChanges,
} from "./model/plan/documents.ts";
export type { Reveal, Visible } from "./model/plan/documents.ts";
export { driftDocument, driftedAttributes } from "./model/plan/drift-document.ts";
export type { DriftDocument, DriftedAttribute, DriftedResource } from "./model/plan/drift-document.ts";
export { REFRESH_MODES, type PlanOptions } from "./model/plan/options.ts";
export type { Plan, Stats } from "./model/plan/plan.ts";
export { REPORTED_GONE } from "./model/plan/reasons.ts";
export { sketchedArguments, type PlannedStep } from "./model/plan/provisioning.ts";
export type { PlanSummaryDocument } from "./model/plan/summary-document.ts";
export { fromPlanned, replaceAt } from "./model/planned.ts";
export { idOf, isFreshlyImported, markedOf, type Resource } from "./model/record.ts";
export { mapLimited } from "./model/schedule.ts";
export { markAnswer } from "./model/secrets/echoes.ts";
export { mask, SENSITIVE } from "./model/secrets/redactor.ts";
export { leavesOf, markResult, marksIn, upToSecrets } from "./model/secrets/sensitivity.ts";
export { commonItems, inOrder, interleave, type Match } from "./model/sequences.ts";
export { isInSetOrder } from "./model/sets.ts";
export { didYouMean, likeliest } from "./model/suggest.ts";
export { timestamp, type Timestamp } from "./model/time.ts";
export { isComputedOnly } from "./model/types.ts";
export { isBlank } from "./model/value.ts";
export { onlyFlag } from "./model/words.ts";

export type { Operation, RunEvent } from "./ports/events.ts";
export { CACHE, CLAIMS, isObjectKey, LOG, META, pluginPrefix } from "./ports/keys.ts";
export type { Addressing } from "./ports/language.ts";
export type { ProviderNode } from "./ports/spec.ts";
export type { StoreBackend } from "./ports/store.ts";

export type { Authorship } from "./state/account.ts";
export { breakClaim } from "./state/breaking.ts";
export { describeClash, isLive, isStanding, readClaims } from "./state/claims.ts";
export { latestAttributes } from "./state/history/masking.ts";
export { objectionIn } from "./state/objections.ts";
export type { LogEntry } from "./state/log.ts";
export { isDrift, type DriftMark } from "./state/marks.ts";
export { probeStore, unsafeStore } from "./state/probe.ts";
export type { Snapshot } from "./state/snapshot.ts";
export { State } from "./state/state.ts";

export { releaseReservations } from "./run/claiming.ts";
export { Kernel } from "./run/kernel.ts";
export { suggestAddress } from "./run/mistyped.ts";
export { announce, announcePlan } from "./run/observers.ts";
export { providersIn, providersNamed } from "./run/providers/leftovers.ts";
export type { WorkspaceOptions } from "./run/run.ts";
export { interruption, Workspace } from "./run/workspace.ts";

export { makePlan, planForApply } from "./planning/planner.ts";
export { requireNoNewLoss, requireUpToDate, undoingDocuments } from "./planning/undoing/behind.ts";
export { requireSomeFound } from "./planning/unfound.ts";

export { approversOf, signApproval } from "./verdict/approvals.ts";
export { countApprovals, panelsOf } from "./verdict/counting.ts";
export { describeRequirement, whyOutOfReach, type ApprovalStatus } from "./verdict/requirements.ts";
export { encodePlanFile, openPlanFile } from "./verdict/plan-file.ts";
export { inMemory, type Progress, type SavedPlan } from "./verdict/saved-plan.ts";
export { sealPlanFile, unsealPlanFile } from "./verdict/sealed-file.ts";
export { isOpen } from "./verdict/status.ts";

export { applyPlan, Overtaken, prepareToApply, type ApplyOptions } from "./applying/apply.ts";
export { holdupsOf } from "./applying/holdups.ts";
export { partOfPlan } from "./applying/part.ts";
export type { Recovery } from "./applying/recovery.ts";
export { CutShort, type ApplyResult } from "./applying/running.ts";

export { examinePlan, type Examined } from "./stored-plans/examine.ts";
export { collectPlans, collectSomePlans, STALE_GRACE, type Collected } from "./stored-plans/gc.ts";
export { withdrawLabel } from "./stored-plans/labels.ts";
export { listPlans, type ListedPlan } from "./stored-plans/listing.ts";
export { logWithdrawal, rejectPlan } from "./stored-plans/objecting.ts";
export { previewPlan, reviewPlan } from "./stored-plans/review.ts";
export {
  judgeStoredPlan,
  looksLikePlanId,
  openLabelledPlan,
  openStoredPlan,
  resolvePlanId,
} from "./stored-plans/stored.ts";
export type { StoredPlan } from "./stored-plans/stored.ts";
export { isWorthStoring, prepareToStore, storePlan, type StoreOptions } from "./stored-plans/storing.ts";
export { planSummaryDocument, type StoredPlanDocument } from "./stored-plans/summary.ts";

export { acceptDrift, type Acceptance } from "./admin/accept-drift.ts";
export { adopt } from "./admin/adoption.ts";
export { withBareImports, type ImportedObject } from "./admin/bare-imports.ts";
export { reopenState, retireState, type Retirement } from "./admin/copy/retirement.ts";
export { pullState, pushState } from "./admin/copy/transfer.ts";
export { collectHistory } from "./admin/history/collect.ts";
export { readRevisions, showRevision, type Former, type HistoryPage } from "./admin/history/revisions.ts";
export { markedDrift, type MarkedDrift } from "./admin/marked-drift.ts";
export { readLog, readLogEnd, readLogStart, type Log } from "./admin/log.ts";
export {
  listResources,
  outputsAfterApply,
  readOutputs,
  recordedIn,
  showResource,
  statePulse,
  type Recorded,
} from "./admin/records.ts";
export { forget, listClaims, recover, unlock } from "./admin/repair.ts";
export { requiredPlugins, requirePlugin, unrequirePlugin, withRuleActs } from "./admin/rules.ts";
export { initialise, inspectSpec, outlineSpec, validateSpec } from "./admin/spec.ts";
export { takeOver, type TakenOver } from "./admin/take-over.ts";
export { verifyState } from "./admin/verify.ts";

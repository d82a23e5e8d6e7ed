// The only module that plugins and the CLI import from the kernel.

export { Kernel } from "./kernel.ts";
export { interruption, type Workspace, type WorkspaceOptions } from "./workspace.ts";

export { addressOf, formatPath, isUnder, parseAddress, parsePath, type Address } from "./model/address.ts";
export { forgets, mutates, protectionOf, tally, type Protection, type Tally } from "./model/change.ts";
export { ensure, entryOf } from "./model/collections.ts";
export { messageOf, oneLine, PravoError } from "./model/diagnostics.ts";
export type { Diagnostic, Failure, Position } from "./model/diagnostics.ts";
export { diff, type Diff, type ElementDiff, type Inside } from "./model/diff.ts";
export { digestOf, sha256 } from "./model/digest.ts";
export { describeAge, describeSpan, parseDuration } from "./model/duration.ts";
export { markAnswer } from "./model/echoes.ts";
export * from "./model/format.ts";
export { cycles, reachable, reversed } from "./model/graph.ts";
export { parseJson, toJson } from "./model/json.ts";
export { ExactNumber, parseNumber } from "./model/number.ts";
export { byFirstStep, coversWhole, fromPlanned, replaceAt, toPlanned } from "./model/planned.ts";
export { idOf, type Resource } from "./model/record.ts";
export { SENSITIVE } from "./model/redactor.ts";
export { mapLimited } from "./model/schedule.ts";
export type * from "./model/schema.ts";
export {
  leavesOf,
  markResult,
  marksIn,
  marksOf,
  marksWhere,
  partAt,
  secretPaths,
  upToSecrets,
} from "./model/sensitivity.ts";
export { canonicalSet } from "./model/sets.ts";
export * from "./model/shortening.ts";
export * from "./model/types.ts";
export * from "./model/value.ts";
export { count, listSome, onlyFlag, shellWord } from "./model/words.ts";

export type * from "./ports/checkout.ts";
export { KEY_BYTES, type Crypto, type CryptoSuite, type KeyPair, type PublicKey } from "./ports/crypto.ts";
export type * from "./ports/events.ts";
export type { Approvals, ChangeReview, Hooks, HookSubjects, Voice } from "./ports/hooks.ts";
export type * from "./ports/plugin.ts";
export type * from "./ports/provider.ts";
export type * from "./ports/sealer.ts";
export type * from "./ports/spec.ts";
export * from "./ports/store.ts";
export { holds, requireRole, ROLES, type Member, type Role, type Trust } from "./ports/trust.ts";

export type { PlanOptions } from "./planning/context.ts";
export { makePlan } from "./planning/planner.ts";
export { REFRESH_MODES } from "./planning/refresher.ts";

export { requireNoNewLoss, requireUpToDate, undoingDocuments } from "./checkout/verdict.ts";

export { applyPlan, outputsAfterApply, Overtaken, prepareToApply } from "./applying/apply.ts";
export type { ApplyOptions } from "./applying/apply.ts";
export { CutShort, type ApplyResult } from "./applying/running.ts";

export { approvalStatus, approversOf, signApproval, type Approval } from "./plans/approvals.ts";
export * from "./plans/documents.ts";
export * from "./plans/drift-document.ts";
export { collectPlans, collectSomePlans, STALE_GRACE, type Collected } from "./plans/gc.ts";
export { withdrawLabel } from "./plans/labels.ts";
export { listPlans, type ListedPlan } from "./plans/listing.ts";
export { encodePlanFile, inMemory, openPlanFile } from "./plans/plan-file.ts";
export type { Plan, Progress, SavedPlan, Stats } from "./plans/plan.ts";
export { releaseReservations } from "./plans/reservation.ts";
export { previewPlan, reviewPlan } from "./plans/review.ts";
export { sealPlanFile, unsealPlanFile } from "./plans/sealed-file.ts";
export { isOpen } from "./plans/status.ts";
export {
  judgeStoredPlan,
  looksLikePlanId,
  openLabelledPlan,
  openStoredPlan,
  resolvePlanId,
} from "./plans/stored.ts";
export type { StoredPlan } from "./plans/stored.ts";
export { isWorthStoring, prepareToStore, storePlan, type StoreOptions } from "./plans/storing.ts";
export { planSummaryDocument, type PlanSummaryDocument, type StoredPlanDocument } from "./plans/summary.ts";

export { warnIfStateIsNew } from "./operations/absence.ts";
export { acceptDrift, type Acceptance } from "./operations/accepting.ts";
export { adopt } from "./operations/adoption.ts";
export { examinePlan, type Examined } from "./operations/examine.ts";
export {
  actDocument,
  historiesOf,
  historyDocument,
  readActs,
  readHistory,
  readLog,
} from "./operations/history.ts";
export type { ActDocument, History, HistoryDocument, Log } from "./operations/history.ts";
export { listResources, readOutputs, showResource } from "./operations/records.ts";
export { recover, type Recovery } from "./operations/recover.ts";
export { forget, listClaims, unlock } from "./operations/repair.ts";
export * from "./operations/sealing.ts";
export { initialise, inspectSpec, outlineSpec, validateSpec } from "./operations/spec.ts";
export { statePulse, surveyState, type Survey } from "./operations/survey.ts";
export { pullState, pushState } from "./operations/transfer.ts";
export { explain } from "./operations/why.ts";
export { roleToWrite } from "./state/keys.ts";
export { unlessOvertaken } from "./state/objects.ts";
export { probeStore, unsafeStore } from "./state/probe.ts";
export { verifyState } from "./state/verify.ts";

export { idOf } from "../model/record.ts";
export type { PlanSummaryDocument } from "../plans/summary.ts";

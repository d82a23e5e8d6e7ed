export { tally } from "../model/change.ts";
export { reachable, reversed } from "../model/graph.ts";
export { examinePlan, type Examined } from "../operations/examine.ts";
export {
  historiesOf,
  historyDocument,
  readLog,
  type HistoryDocument,
  type Log,
} from "../operations/history.ts";
export { statePulse, surveyState, type Survey } from "../operations/survey.ts";

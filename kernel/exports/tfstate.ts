export { ensure, entryOf } from "../model/collections.ts";
export { digestOf } from "../model/digest.ts";
export { cycles } from "../model/graph.ts";
export { byFirstStep, coversWhole, replaceAt } from "../model/planned.ts";
export type { Resource } from "../model/record.ts";
export { mapLimited } from "../model/schedule.ts";
export {
  attributeOf,
  isComputedOnly,
  isSet,
  leavesOf,
  markResult,
  typeOfPart,
} from "../model/sensitivity.ts";
export { adopt } from "../operations/adoption.ts";
export { interruption } from "../workspace.ts";

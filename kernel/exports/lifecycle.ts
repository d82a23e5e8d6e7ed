export { idOf } from "../model/record.ts";

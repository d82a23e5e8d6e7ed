import { historiesOf } from "../../bin/history.ts";
import { readLog, type Address, type Workspace } from "../../kernel/host.ts";

/** The log's transactions, as `state log` reads them. */
export async function readHistory(workspace: Workspace, address?: Address) {
  return historiesOf(await readLog(workspace), workspace.language, address);
}

import { count, oneLine, PravoError, verifyState } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { toned } from "../../terminal/screen.ts";

export default class StateVerify extends BaseCommand<typeof StateVerify> {
  static override summary = "Check the log's chain of hashes, and every record against it";
  static override examples = [
    { description: "Check that the state is whole", command: "pravo state verify" },
  ];
  static override flags = json;

  async run(): Promise<void> {
    const { records, logEntries, problems } = await this.inRoot(async (workspace) =>
      verifyState(await workspace.state()),
    );
    const ok = problems.length === 0;
    this.answer(
      () => ({ ok, records, log_entries: logEntries, problems: problems.map(oneLine) }),
      () =>
        ok
          ? [
              toned(
                "green",
                `The state verifies: ${count(records, "record")} and ${logEntries} log ${logEntries === 1 ? "entry" : "entries"}.`,
              ),
            ]
          : [],
    );
    if (!ok) throw new PravoError("bad-state", problems);
  }
}

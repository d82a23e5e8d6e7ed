import { Flags } from "@oclif/core";
import { reopenState, retireState, shellWord, type Retirement } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, lockTimeout } from "../../flags.ts";

const COMMIT_PIN = "Commit pravo.trust, so that no checkout accepts the state as it was before.";

export default class StateRetire extends BaseCommand<typeof StateRetire> {
  static override summary = "Close a state that moves elsewhere, so that every later write is refused";
  static override description =
    'It needs a --reason, which everyone who is refused reads. The state can still be read and pulled, and "pravo state push" opens its copy in the new place.';
  static override examples = [
    {
      description: "Close the state before a move",
      command: 'pravo state retire --reason "Moved to s3://acme-state/prod"',
    },
    { description: "Open it again", command: 'pravo state retire --undo --reason "The move is off"' },
  ];
  static override flags = {
    undo: Flags.boolean({ summary: "Reopen a retired state. Do so only if no copy of it is in use" }),
    ...lockTimeout,
    ...json,
  };

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const pin = async () => ((await workspace.trust()) ? [COMMIT_PIN] : []);
      if (this.flags.undo) {
        const [{ location, isNew }, pinLines] = [await reopenState(workspace), await pin()];
        this.answer(
          () => ({ state: location, retired: null, changed: isNew }),
          () => [isNew ? `Reopened ${location}.` : `${location} is not retired.`, ...pinLines],
        );
        return;
      }

      const retirement = await retireState(workspace, this.flags["lock-timeout"]);
      const [{ location, order, isNew, copy }, pinLines] = [retirement, await pin()];
      if (copy?.isCurrent === false) {
        workspace.warn({
          summary: `the state has changed since it was pulled to ${copy.folder} at ${copy.time}, so that copy is out of date`,
          next: `Run "pravo state pull ${shellWord(copy.folder)}" again, and push that before anyone writes to the new place.`,
        });
      }
      this.answer(
        () => ({
          state: location,
          retired: order,
          changed: isNew,
          copy: copy ? { folder: copy.folder, time: copy.time, current: copy.isCurrent } : null,
        }),
        () => [
          isNew
            ? `Retired ${location}. Every later write is refused.`
            : `${location} was already retired by ${order.actor} at ${order.time}: ${order.reason ?? ""}`,
          ...copyLines(retirement),
          ...pinLines,
        ],
      );
    });
  }
}

function copyLines({ copy }: Retirement): string[] {
  if (copy) return copy.isCurrent ? [`Nothing has changed since it was pulled to ${copy.folder}.`] : [];
  return [
    'Now copy it with "pravo state pull DIR", and push that to the new place. An earlier copy may lack the last changes.',
  ];
}

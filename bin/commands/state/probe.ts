import { probeStore, unsafeStore } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { toned } from "../../terminal/screen.ts";

export default class StateProbe extends BaseCommand<typeof StateProbe> {
  static override summary =
    "Test that the state's store is safe to share: that it honours conditional writes";
  static override examples = [
    { description: "Test a bucket before the team relies on it", command: "pravo state probe" },
  ];
  static override flags = json;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const { store, runtime } = await workspace.state();
      const checks = await probeStore(store, runtime);
      const ok = checks.every(({ passed, required }) => passed || !required);
      this.answer(
        () => ({ ok, location: store.location, checks }),
        () => [
          ...checks.map(({ check, passed, required }) => {
            if (passed) return `ok      ${check}`;
            return required
              ? toned("red", `FAILED  ${check}`)
              : `no      ${check} (pravo does not depend on it)`;
          }),
          ...(ok ? [toned("green", `${store.location} honours conditional writes.`)] : []),
        ],
      );
      if (!ok) throw unsafeStore(store);
    });
  }
}

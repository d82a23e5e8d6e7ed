import { ApplyingCommand, applyingFlags } from "../applying-command.ts";
import { toAddresses, toTargets } from "../flags.ts";

export default class Destroy extends ApplyingCommand<typeof Destroy> {
  static override summary = "Destroy every resource in the state, dependents first";
  static override examples = [
    { description: "Destroy everything, after a confirmation", command: "pravo destroy" },
    { description: "Destroy one module, and what needs it", command: "pravo destroy --target module.cache" },
  ];
  static override flags = applyingFlags;

  async run(): Promise<void> {
    const { refresh, only, "lock-timeout": lockTimeout, "auto-approve": approved } = this.flags;
    const options = { destroy: true, refresh, lockTimeout, approved };
    await this.inRoot((workspace) =>
      this.planAndApply(workspace, {
        ...options,
        ...toTargets(workspace, this.flags),
        only: toAddresses(workspace, only),
      }),
    );
  }
}

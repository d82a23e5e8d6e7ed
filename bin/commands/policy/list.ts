import { listPolicies, type Listed } from "../../../plugins/policy-sandbox/commands/policies.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { toned, type Line } from "../../terminal/screen.ts";

export default class PolicyList extends BaseCommand<typeof PolicyList> {
  static override summary = "List the policies in force, and where each comes from";
  static override examples = [{ description: "List them", command: "pravo policy list" }];
  static override flags = json;

  async run(): Promise<void> {
    const policies = await this.inRoot(listPolicies);
    this.answer(
      () => ({ policies }),
      () => (policies.length > 0 ? policies.flatMap(linesOf) : ["No policies."]),
    );
  }
}

function linesOf({ name, description, hooks, file, pushed }: Listed): Line[] {
  const origins = [file, pushed && `the state (pushed by ${pushed.actor} at ${pushed.time})`];
  return [
    toned("bold", description ? `${name}: ${description}` : name),
    `  from:  ${origins.filter(Boolean).join(", and ")}`,
    `  hooks: ${hooks.join(", ")}`,
  ];
}

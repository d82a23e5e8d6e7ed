import { BaseCommand } from "../../base-command.ts";
import { runCompletion, shellOf, writeScripts } from "../../completion/plugin.ts";
import Autocomplete from "./index.ts";

export default class AutocompleteScript extends BaseCommand<typeof AutocompleteScript> {
  static override summary = "Print the line that loads completion, for your shell's profile";
  static override examples = [
    { description: "Complete in every new bash", command: "pravo autocomplete script bash >> ~/.bashrc" },
  ];
  static override args = Autocomplete.args;

  async run(): Promise<void> {
    const shell = shellOf(this.config, this.args.shell);
    await writeScripts(this.config, "autocomplete:create");
    await runCompletion(this.config, "autocomplete:script", [shell]);
  }
}

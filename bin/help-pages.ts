import { Help, type Command, type Interfaces } from "@oclif/core";

/** Their first examples open the front page, in the order of a first session. */
const FIRST_STEPS = ["init", "plan", "apply", "drift", "help"];

/** oclif's pages, with examples on the front page and on that of each topic too. */
export class HelpPages extends Help {
  protected override async showRootHelp(): Promise<void> {
    const examples = this.#examples(FIRST_STEPS.flatMap((id) => this.config.findCommand(id) ?? []));
    await super.showRootHelp();
    this.log(examples);
  }

  protected override async showTopicHelp(topic: Interfaces.Topic): Promise<void> {
    // oclif rewrites the ids as it prints.
    const examples = this.#examples(this.sortedCommands.filter(({ id }) => id.startsWith(`${topic.name}:`)));
    await super.showTopicHelp(topic);
    if (examples) this.log(examples);
  }

  #examples(commands: readonly Command.Loadable[]): string {
    const lines = commands.flatMap(({ examples: [first] = [] }) =>
      typeof first === "object" ? `$ ${this.render(first.command)}` : [],
    );
    return lines.length > 0 ? `${this.section("EXAMPLES", lines.join("\n"))}\n` : "";
  }
}

import { PravoError, requiredPlugins, toJson, type Kernel, type Workspace } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { handOver, refuseBroken, type HandOver } from "../../installed-plugins/hand-over.ts";

export default class Plugins extends BaseCommand<typeof Plugins> {
  static override summary = "List the installed plugins and those that the state requires";
  static override description = "Exits 1 if an installed package does not load.";
  static override examples = [{ description: "List them", command: "pravo plugins" }];
  static override flags = json;

  #kernel: Kernel | undefined;

  /** With the plugins that did load, since one of them may be the state's backend. */
  protected override kernel(): Promise<Kernel> {
    return Promise.resolve((this.#kernel ??= this.builtInKernel()));
  }

  async run(): Promise<void> {
    const packages = await handOver(this.config, await this.kernel());
    const required = await this.inRoot(requiredIn);
    this.answer(
      () => ({ packages, required }),
      () => [
        ...(packages.length > 0 ? packages.map(packageLine) : ["No plugin is installed."]),
        ...(required?.length ? ["", "The state requires:", ...required.map(requiredLine)] : []),
      ],
    );
    refuseBroken(packages);
  }
}

/** Undefined outside a root, and where the state does not open: the packages are worth listing all the same. */
async function requiredIn(workspace: Workspace) {
  if (!(await workspace.language.detect(workspace.options.root))) return undefined;
  const names = new Set(workspace.run.host.plugins.map(({ name }) => name));
  try {
    return (await requiredPlugins(workspace)).map(({ name, settings, actor, time }) => {
      return { name, installed: names.has(name), settings, actor, time };
    });
  } catch (error) {
    if (!(error instanceof PravoError)) throw error;
    workspace.warn({ summary: "cannot tell which plugins the state requires", detail: error.message });
    return undefined;
  }
}

function packageLine({ name, version, plugins, linked, folder, problem }: HandOver): string {
  const registers =
    problem === undefined ? plugins.length > 0 && `registers ${plugins.join(", ")}` : "broken";
  return [name, version, registers, linked && `linked to ${folder}`].filter(Boolean).join("  ");
}

type Required = NonNullable<Awaited<ReturnType<typeof requiredIn>>>[number];

function requiredLine({ name, installed, settings, actor, time }: Required): string {
  return `  ${name}${installed ? "" : "  NOT INSTALLED"}  ${toJson(settings)}  by ${actor}, ${time}`;
}

import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Config, Plugin, type Interfaces } from "@oclif/core";
import { messageOf, PravoError } from "../../kernel/host.ts";
import { openPackages } from "../installed-plugins/hand-over.ts";
import { bashWrapper } from "./bash.ts";

export const SHELLS = ["bash", "zsh", "powershell"] as const;

/** The shell that was named, or else the user's own. */
export function shellOf(config: Interfaces.Config, named = config.shell): string {
  const shell = named === "pwsh" ? "powershell" : SHELLS.find((each) => named.replace(/\.exe$/, "") === each);
  if (shell) return shell;
  throw new PravoError("failed", {
    summary: `there is no completion for the shell ${named}`,
    next: `Name one of: ${SHELLS.join(", ")}.`,
  });
}

/** Runs a command of oclif's plugin. It is loaded only here, so it costs no other command anything. */
export async function runCompletion(config: Interfaces.Config, id: string, argv: string[]): Promise<void> {
  const entry = createRequire(import.meta.url).resolve("@oclif/plugin-autocomplete");
  const plugin = new Plugin({ root: join(entry, "../.."), type: "core" });
  await plugin.load();
  await (await plugin.findCommand(id, { must: true })).run(argv, config);
}

/** Writes the scripts of every shell, with `id` as one of the plugin's commands that do so. */
export async function writeScripts(
  config: Interfaces.Config,
  id: string,
  argv: string[] = [],
): Promise<void> {
  try {
    await runCompletion(config, id, argv);
    await appendFile(bashScript(config), bashWrapper(config.commands));
  } catch (error) {
    throw new PravoError("failed", {
      summary: `cannot write the scripts for completion: ${messageOf(error)}`,
      next: 'Set PRAVO_CACHE_DIR to a folder that you may write, and run "pravo autocomplete".',
    });
  }
}

/** After a change of the installed plugins, for a user who has set completion up. */
export async function refreshScripts(stale: Interfaces.Config): Promise<void> {
  if (!existsSync(bashScript(stale))) return;
  const config = await Config.load({ root: stale.root, userPlugins: false });
  await openPackages(config);
  await writeScripts(await Config.load(config), "autocomplete:create");
}

const bashScript = ({ cacheDir }: Interfaces.Config) =>
  join(cacheDir, "autocomplete/functions/bash/pravo.bash");

import { existsSync } from "node:fs";
import { ModuleLoader, Plugin as OclifPlugin, type Interfaces } from "@oclif/core";
import { messageOf, PravoError, shellWord, type Kernel, type Plugin } from "../../kernel/host.ts";
import { readInventory, type Installed } from "./inventory.ts";

// oclif would load the installed packages itself, but it goes on past one that is broken. Here the inventory
// says what must be there, and each package in it either hands over its plugin or has a problem.

const HOOK = "pravo:register";
const NO_FUNCTION = `the file of its ${HOOK} hook exports no function`;

export interface HandOver extends Installed {
  readonly version?: string;
  /** The names of its plugins, as `$plugins` takes them. */
  readonly plugins: readonly string[];
  readonly problem?: string;
}

/** Adds each installed package to `config`, with its commands and hooks. Returns why, for those that fail. */
export async function openPackages(config: Interfaces.Config): Promise<Map<string, string>> {
  const problems = new Map<string, string>();
  for (const installed of readInventory(config.dataDir).packages) {
    try {
      if (!config.plugins.has(installed.name)) config.plugins.set(installed.name, await open(installed));
    } catch (error) {
      problems.set(installed.name, messageOf(error));
    }
  }
  return problems;
}

/** Has `kernel` adopt the plugins of every installed package, and tells how it went with each. */
export async function handOver(config: Interfaces.Config, kernel: Kernel): Promise<HandOver[]> {
  const problems = await openPackages(config);
  const { successes, failures } = await config.runHook(HOOK, {}, undefined, true);
  for (const { plugin, error } of failures) {
    const isNoFunction = error instanceof TypeError && (await exportsNonFunction(plugin));
    problems.set(plugin.name, isNoFunction ? NO_FUNCTION : `its ${HOOK} hook failed: ${String(error)}`);
  }

  return readInventory(config.dataDir).packages.map((installed) => {
    const opened = config.plugins.get(installed.name);
    const results = successes.filter(({ plugin }) => plugin === opened).map(({ result }): unknown => result);
    const problem = problems.get(installed.name) ?? adopt(kernel, results, opened?.hooks[HOOK]?.length ?? 0);
    const plugins = results.filter(isPlugin).map(({ name }) => name);
    return { ...installed, version: opened?.version, plugins, problem };
  });
}

export function refuseBroken(packages: readonly HandOver[]): void {
  const diagnostics = packages
    .filter(({ problem }) => problem !== undefined)
    .map(({ name, folder, linked, problem }) => ({
      summary: `the ${linked ? "linked" : "installed"} plugin ${name} cannot be loaded`,
      detail: problem,
      next: `${linked ? `Repair ${folder}` : "Install a version that works"}, or run: pravo plugins uninstall ${shellWord(name)}`,
    }));
  if (diagnostics.length > 0) throw new PravoError("failed", diagnostics);
}

async function open({ name, folder }: Installed): Promise<OclifPlugin> {
  if (!existsSync(folder)) throw new Error(`${folder} is gone`);
  // Only a link is read from the given folder. oclif searches for any other, and may find a namesake.
  const opened = new OclifPlugin({ type: "link", name, root: folder, errorOnManifestCreate: true });
  await opened.load().catch((error: unknown) => {
    throw new Error(`its package.json, or a command that it lists, cannot be read: ${messageOf(error)}`);
  });
  if (opened.name !== name) throw new Error(`its package.json now has the name ${opened.name}`);
  if (opened.pjson.oclif.plugins?.length)
    throw new Error("it lists other packages under oclif.plugins, and each must be installed by itself");
  if (!opened.hooks[HOOK]?.length && opened.commands.length === 0)
    throw new Error(`its package.json has no "${HOOK}" under oclif.hooks`);
  return opened;
}

/** oclif calls whatever a hook's file exports, though it be the plugin itself. */
async function exportsNonFunction(plugin: Interfaces.Plugin): Promise<boolean> {
  for (const { target, identifier } of plugin.hooks[HOOK] ?? []) {
    const module = await ModuleLoader.load<Record<string, unknown>>(plugin, target).catch(() => undefined);
    if (module?.[identifier] && typeof module[identifier] !== "function") return true;
  }
  return false;
}

/** The problem, if there is one. */
function adopt(kernel: Kernel, results: readonly unknown[], hooks: number): string | undefined {
  if (results.length < hooks) return NO_FUNCTION;
  if (!results.every(isPlugin))
    return `its ${HOOK} hook must return an object with name, apiVersion and apply`;
  try {
    for (const plugin of results) kernel.adopt(plugin);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The rest of its shape depends on its `apiVersion`, and is the kernel's to judge. */
function isPlugin(value: unknown): value is Plugin {
  if (typeof value !== "object" || value === null) return false;
  return "apiVersion" in value && "name" in value && typeof value.name === "string" && value.name !== "";
}

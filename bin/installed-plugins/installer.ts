import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Interfaces } from "@oclif/core";
import { messageOf, PravoError } from "../../kernel/host.ts";
import { refreshScripts } from "../completion/plugin.ts";
import { readInventory } from "./inventory.ts";

/** In the data folder: the tarballs of the installed packages. */
const PACKED = "packed";

const REGISTRY_NAME = /^(@[^/:]+\/)?[^./:][^/:]*$/;
const URL_SCHEME = /^(?!file:)[a-z][a-z+]+:/;
const TARBALL = /\.(tgz|tar|tar\.gz)$/;

/** Runs one of oclif's own commands. They are loaded only here, so they cost no other command anything. */
export async function change(
  config: Interfaces.Config,
  verb: "install" | "link" | "uninstall",
  argv: readonly string[],
): Promise<void> {
  // oclif would overwrite an inventory that it cannot read, and so drop every plugin in it.
  readInventory(config.dataDir);
  const { commands } = await import("@oclif/plugin-plugins");
  // npm would look for a peer dependency on pravo in the registry, where that name is another project's.
  process.env.npm_config_legacy_peer_deps = "true";
  try {
    await commands[`plugins:${verb}`].run([...argv], config);
  } catch (error) {
    const isNoPlugin = messageOf(error) === "plugin is invalid";
    throw new PravoError("failed", {
      summary: `could not ${verb} the plugin`,
      detail: isNoPlugin ? 'Its package.json has no "oclif" section.' : messageOf(error),
    });
  } finally {
    removeUnusedTarballs(config.dataDir);
  }
  await refreshScripts(config);
}

/** What `typed` means to npm. `path` is the same, taken as a path, and wins if it exists. */
export function sourceOf(typed: string, path: string): string {
  if (existsSync(path)) return statSync(path).isDirectory() ? packageFolder(path) : path;
  if (/^pravo(@|$)/.test(typed))
    throw new PravoError("failed", {
      summary: "pravo is no plugin, and in the registry that name is another project's",
    });
  if (URL_SCHEME.test(typed) || (REGISTRY_NAME.test(typed) && !TARBALL.test(typed))) return typed;
  throw new PravoError("failed", {
    summary: `${path} does not exist`,
    next: "Give a tarball, a folder, a name in the npm registry, or a URL such as github:OWNER/REPO.",
  });
}

/** npm and oclif would take the nearest package above a folder that is none. */
export function packageFolder(folder: string): string {
  if (existsSync(join(folder, "package.json"))) return folder;
  throw new PravoError("failed", {
    summary: `there is no package.json in ${folder}`,
    next: "Give the folder of the plugin's package.",
  });
}

/**
 * Makes a tarball of `source`, and gives its URL. oclif is only ever given one of these: it leaves a folder
 * without its dependencies, takes one folder or git URL for another, and when a version from the registry
 * fails to install, removes the version that was there.
 */
export async function pack(source: string, { dataDir, npmRegistry }: Interfaces.Config): Promise<string> {
  const cwd = join(dataDir, PACKED);
  const oclif = createRequire(import.meta.url).resolve("@oclif/plugin-plugins");
  const npm = join(createRequire(oclif).resolve("npm/package.json"), "../bin/npm-cli.js");
  try {
    mkdirSync(cwd, { recursive: true });
    const registry = npmRegistry ? [`--registry=${npmRegistry}`] : [];
    const args = [npm, "pack", "--loglevel=error", "--foreground-scripts=false", ...registry, "--", source];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
    return `file:${PACKED}/${stdout.trim()}`;
  } catch (error) {
    const detail = (error as { stderr?: string }).stderr ?? messageOf(error);
    throw new PravoError("failed", { summary: `could not get a package from ${source}`, detail });
  }
}

function removeUnusedTarballs(dataDir: string): void {
  const folder = join(dataDir, PACKED);
  if (!existsSync(folder)) return;
  const used = readInventory(dataDir).sources.map((source) => basename(source));
  for (const name of readdirSync(folder)) if (!used.includes(name)) rmSync(join(folder, name));
}

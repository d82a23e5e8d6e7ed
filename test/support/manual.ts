import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { launcher, type Sandbox } from "./cli.ts";
import { projectRoot } from "./tools.ts";

/** Writes each file that a page shows, and runs each of its commands. Gives the number of commands. */
export async function follow(page: string, root: Sandbox, adapt = (text: string) => text): Promise<number> {
  const text = adapt(readFileSync(join(projectRoot, page), "utf8"));
  Object.assign(root.env, { NODE: process.execPath, LAUNCHER: launcher });
  let commands = 0;

  for (const [, language, block] of text.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
    if (language !== "console") {
      const [, name] = /^\/\/ (\S+)\n/.exec(block);
      root.write(name, block);
      continue;
    }
    for (const step of block.split(/^\$ /m).slice(1)) {
      const [command, ...shown] = step.trimEnd().split("\n");
      const script = `pravo() { "$NODE" "$LAUNCHER" "$@"; }; ${command}`;
      const { code, all } = await root.spawn("sh", ["-c", script]).done;
      const printed = [...all.split("\n"), `[exit ${code}]`];
      const exit = shown.at(-1)?.startsWith("[exit") ? [] : ["[exit 0]"];
      expect(printed, command).toEqual(expect.arrayContaining([...shown, ...exit]));
      commands++;
    }
  }
  return commands;
}

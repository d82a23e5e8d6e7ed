import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";
import { blocksOf, ONE_VALUE, runText, transcriptOf } from "./packages.ts";

test("the first plugin of the manual does what the manual shows", async () => {
  const steps = transcriptOf("docs/plugins.md");
  expect(steps).toHaveLength(4);
  await runText(`${steps.join("")}$ test ! -e site/note.txt`, {});
});

test("what the manual quotes from the examples is what their tests run", () => {
  const quoted = ["docs/plugins.md", "docs/plugin-languages.md"]
    .flatMap(blocksOf)
    .filter(({ isQuoted }) => isQuoted);
  expect(quoted).toHaveLength(4);
  for (const { path, text } of quoted) expect(text).toBe(readFileSync(join(projectRoot, path), "utf8"));
});

test("the manual's program replaces the source of providers", async () => {
  const [{ path, text }] = blocksOf("docs/plugin-built-ins.md");
  const root = new Sandbox({ [path]: text, "main.cue": ONE_VALUE });
  mkdirSync(root.path("node_modules"));
  symlinkSync(projectRoot, root.path("node_modules/pravo"));
  const plan = () => root.spawn(process.execPath, [path]).done;
  expect(await plan()).toMatchObject({ code: 0, stdout: "1 to add\n" });

  root.edit("main.cue", "$std:", 'import "pravo.dev/providers/hashicorp/tls"\n$tls: tls.#Provider\n$std:');
  expect((await plan()).stderr).toContain("hashicorp/tls is not allowed");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../support/tools.ts";
import { runText } from "./packages.ts";

const read = (path: string) => readFileSync(join(projectRoot, path), "utf8");

/** A block is a session, or a file whose path follows its language. */
const blocks = [...read("docs/plugins.md").matchAll(/^```\w+ ?(\S*)\n(.*?)^```$/gms)].map(
  ([, path, text]) => ({
    path,
    text,
    isQuoted: path.startsWith("examples/"),
  }),
);

test("the first plugin of the manual does what the manual shows", async () => {
  const steps = blocks
    .filter(({ isQuoted }) => !isQuoted)
    .map(({ path, text }) => (path ? `-- ${path} --\n${text}` : text));
  expect(steps).toHaveLength(4);
  await runText(`${steps.join("")}$ test ! -e site/note.txt`, {});
});

test("what the manual quotes from the examples is what their tests run", () => {
  const quoted = blocks.filter(({ isQuoted }) => isQuoted);
  expect(quoted).toHaveLength(3);
  for (const { path, text } of quoted) expect(text).toBe(read(path));
});

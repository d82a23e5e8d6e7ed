import { Config, settings, type Command } from "@oclif/core";
import { normalizeArgv } from "@oclif/core/help";
import { expect, test } from "vitest";
import { withCommandFirst } from "../../bin/main.ts";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";

settings.enableAutoTranspile = false;
const config = await Config.load({ root: projectRoot, userPlugins: false });

/** The words that a shell would give pravo. */
function wordsOf(line: string) {
  const [command = ""] = line.split(/ [|>]/);
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
}

test.each(config.commandIDs)("%s has examples, and takes each of them", async (id) => {
  const listed = config.findCommand(id, { must: true });
  expect(listed.examples?.length).toBeGreaterThan(0);
  const Loaded = (await listed.load()) as unknown as new (argv: string[], config: Config) => Command;

  for (const example of listed.examples ?? []) {
    expect(example).toEqual({ description: expect.any(String), command: expect.any(String) });
    const [program, ...words] = wordsOf((example as { command: string }).command);
    const [named, ...argv] = normalizeArgv(config, withCommandFirst(words));
    expect([program, named]).toEqual(["pravo", id]);
    await new Loaded(argv, config)["init"]();
  }
});

test.each([
  ["", "$ pravo init"],
  ["state", "$ pravo state show aws_instance.web"],
  ["plan approve", "$ pravo plan approve 3f9a1c"],
])("pravo help %s prints the page of --help, with examples", async (subject, example) => {
  const [home, words] = [new Sandbox(), subject.split(" ").filter(Boolean)];
  const page = await home.ok("help", ...words);
  expect(page.split("EXAMPLES")[1]).toContain(example);
  expect(await home.ok(...words, "--help")).toBe(page);
});

test("help on a mistyped command guesses", async () => {
  const { code, stderr } = await new Sandbox().run("help", "state", "shwo");
  expect(code).toBe(1);
  expect(stderr).toContain('Did you mean "pravo state show"?');
});

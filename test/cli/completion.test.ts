import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";

/** Loads completion as a profile would, and then asks bash's function for each line, as the Tab key does. */
async function complete(home: Sandbox, lines: string[]) {
  const script = `
    source profile
    read -r -a registered <<< "$(complete -p pravo)"
    for line in "$@"; do
      read -r -a COMP_WORDS <<< "$line|"
      COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      COMP_WORDS[COMP_CWORD]=\${COMP_WORDS[COMP_CWORD]%|}
      "\${registered[\${#registered[@]} - 2]}"
      echo "\${COMPREPLY[*]}"
    done`;
  const { stdout, stderr } = await home.spawn("bash", ["-c", script, "bash", ...lines]).done;
  expect(stderr).toBe("");
  return Object.fromEntries(lines.map((line, i) => [line, stdout.split("\n")[i]]));
}

test("bash completes commands, flags and choices, also those of a plugin that is linked later", async () => {
  const oclif = { commands: "./commands" };
  const home = new Sandbox({
    "greeter/package.json": JSON.stringify({ name: "greeter", version: "1.0.0", oclif }),
    "greeter/commands/state/greet.js": `module.exports = class {
      static flags = { loudly: { type: "boolean" } };
      static run() {}
    };`,
  });
  home.env.PRAVO_CACHE_DIR = home.path("cache");
  home.write("profile", await home.ok("autocomplete", "script", "bash"));
  await home.ok("plugins", "link", "greeter");

  const expected = {
    "pravo val": "validate",
    "pravo plan appr": "approve",
    "pravo -C plan state sh": "show",
    "pravo help state sh": "show",
    "pravo plan --store --tt": "--ttl",
    "pravo state show a[0] --show": "--show-sensitive",
    "pravo plan --refresh a": "age all",
    // As bash splits --refresh=e and --refresh=.
    "pravo plan --refresh = e": "expired",
    "pravo plan --refresh =": "age expired all false",
    "pravo plan --out ": "",
    "pravo state gre": "greet",
    "pravo state greet --l": "--loudly",
  };
  expect(await complete(home, Object.keys(expected))).toEqual(expected);
  expect(home.read("cache/autocomplete/functions/zsh/_pravo")).toContain("greet");
  expect(home.read("cache/autocomplete/functions/powershell/pravo.ps1")).toContain("greet");
  expect((await home.run("state", "gret")).stderr).toContain('Did you mean "pravo state greet"?');
});

test("a shell without completion is named", async () => {
  const { code, stderr } = await new Sandbox({}, { SHELL: "/usr/bin/fish" }).run("autocomplete");
  expect(code).toBe(1);
  expect(stderr).toContain("there is no completion for the shell fish");
});

import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../../support/tools.ts";
import { guarded, policy, rootWith, SPEC } from "./support.ts";

async function expectRefusal(root, reason, run = () => root.run("apply", "--auto-approve")) {
  const { code, stderr } = await run();
  expect(stderr).toMatch(reason);
  expect(code).toBe(5);
  expect(root.exists("out.txt") || root.exists("pravo.state/resources")).toBe(false);
}

test.each([
  ["loops for ever", "eachChange() { for (;;); }", /guard \(policies\/guard.ts\) .* ran for more than 5 s/],
  ["never settles", "beforeApply: () => new Promise(() => {})", /guard .* promise that never settles/],
  [
    "fills the memory",
    "beforePlan() { const all = new Map(); for (;;) all.set(all.size, new Array(1e6).fill(1)); }",
    /guard .* (memory|more than 5 s)/,
  ],
  [
    "throws",
    "eachChange({ change }: { change: unknown }) {\n\n  throw new Error('boom'); }",
    /guard .* threw in eachChange of token: boom \(at policies\/guard.ts:5:9\)/,
  ],
  ["has a misspelt hook", "beforeAply() {}", /guard.ts does not load: "beforeAply" in guard is not a hook/],
  [
    "has a syntax error",
    "beforePlan() { é = ; }",
    /guard.ts does not load: .* \(at policies\/guard.ts:3:20\)/,
  ],
  [
    "denies after it has returned",
    "eachChange({ deny }) { (async () => { for (let i = 0; i < 999; i++) await 0; deny('late'); })(); }",
    /token: refused by policy guard: late/,
  ],
  [
    "rejects after it has returned",
    "beforePlan() { Promise.resolve().then(() => { throw new Error('lost'); }); }",
    /guard .* left an error unhandled: lost \(at policies\/guard.ts:3:/,
  ],
  [
    "misspells an approval",
    "beforeApply({ requireApprovals }) { requireApprovals({ cuont: 1 }); }",
    /guard .* approvals are \{ count, role, group \}/,
  ],
])("a policy that %s refuses the run", (_, hooks, reason) => expectRefusal(guarded(hooks), reason));

test.each([
  ["has no default export", "export const helper = 1;", /guard.ts is not valid: it has no default export/],
  [
    "never finishes loading",
    `await new Promise(() => {});\n${policy("onGc() {}")}`,
    /guard.ts .* never settles/,
  ],
  ["imports from outside its folder", 'import "../outside.ts";', /which is outside the policy folder/],
  ["imports a package", 'import "node:fs";', /guard.ts imports "node:fs", and a policy can import only/],
  ["is saved as UTF-16", Buffer.from("\ufeffexport default {}", "utf16le"), /guard.ts is not saved as UTF-8/],
])("a file that %s refuses the run", (_, text, reason) =>
  expectRefusal(rootWith({ "policies/guard.ts": text, "outside.ts": "" }), reason),
);

test("a link out of the folder is not followed", async () => {
  const root = rootWith({ "policies/guard.ts": 'import "./lib/data.json";', "private/data.json": "{}" });
  symlinkSync(root.path("private"), root.path("policies/lib"));
  await expectRefusal(root, /lib\/data.json is a link that leaves the policy folder/);
});

test("a folder that the spec names must exist, unless it is the default", async () => {
  const root = rootWith({ "main.cue": `${SPEC}$settings: policies: ["policies", "rules"]\n` });
  await expectRefusal(root, /the policy folder rules does not exist/);
});

test("without isolated-vm a policy refuses the run, and a root with none works", async () => {
  const root = guarded("onGc() {}");
  const copy = root.path(".pravo");
  for (const part of ["dist", "bin/run.js", "package.json", "oclif.manifest.json"]) {
    cpSync(join(projectRoot, part), join(copy, part), { recursive: true });
  }
  mkdirSync(join(copy, "node_modules"));
  for (const name of readdirSync(join(projectRoot, "node_modules")).filter((name) => !/^ivm\d$/.test(name))) {
    symlinkSync(join(projectRoot, "node_modules", name), join(copy, "node_modules", name));
  }
  const apply = () =>
    root.spawn(process.execPath, [join(copy, "bin/run.js"), "apply", "--auto-approve"]).done;

  await expectRefusal(root, /guard.ts cannot run: the sandbox is not installed for Node/, apply);
  root.write("main.cue", `${SPEC}$settings: policies: []\n`);
  expect((await apply()).code).toBe(0);
});

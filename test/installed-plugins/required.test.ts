import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../support/tools.ts";
import { offlineSandbox, ONE_VALUE, packageOf, registering } from "./packages.ts";

const exit = (code: number, text: string) => ({ code, all: expect.stringContaining(text) });

test("no secret in a plugin's settings is stored, and an observer that hangs does not keep the process", async () => {
  const hanging = `kernel.hooks.onEvent.tapPromise({ name: "audit", timeout: 1 }, () => new Promise(() => setInterval(() => {}, 1000)));`;
  const box = offlineSandbox({
    ...packageOf("audit", registering("audit", hanging)),
    "cue/main.cue": `${ONE_VALUE.replace("import", 'import "pravo.dev/pravo"\nimport')}
      _pin: pravo.#SecretEnv & {name: "PIN"}
      $plugins: audit: url: "https://example.com/\\(_pin.value)"`,
    "hcl/main.tf": 'variable "pin" {\n  sensitive = true\n}\n',
    "hcl/pravo.hcl": 'plugin "audit" {\n  pin = upper(var.pin)\n}\n',
  });
  Object.assign(box.env, { PIN: "a1", TF_VAR_pin: "a1" });
  await box.ok("plugins", "link", "audit");
  for (const root of ["cue", "hcl"]) {
    expect(await box.run("-C", root, "plugins", "require", "audit")).toMatchObject(exit(1, "hold a secret"));
    expect(box.exists(`${root}/pravo.state`)).toBe(false);
  }

  box.write("cue/main.cue", ONE_VALUE);
  expect(await box.run("-C", "cue", "plugins", "require", "audit")).toMatchObject(exit(0, "did not finish"));
});

// The fixture is what users have on disk. Never write it again: add one beside it for a new version.
test("a sealed state of format 2 keeps its required plugin and its retirement", async () => {
  const box = offlineSandbox();
  cpSync(join(projectRoot, "test/fixtures/retired-v2"), box.dir, { recursive: true });
  box.env.PRAVO_CONFIG_DIR = box.path("alice");
  expect((await box.json("-C", "root", "plugins")).required).toMatchObject([
    { name: "freeze", installed: false, settings: { until: "May" }, actor: "alice" },
  ]);
  expect(await box.run("-C", "root", "seal", "rekey")).toMatchObject(exit(5, "moved to Oslo"));
});

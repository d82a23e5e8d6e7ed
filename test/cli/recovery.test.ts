import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { initialised } from "./support.ts";

/** Each object is a file in `cloud/`. While the file `flaky` exists, a create's answer is lost. */
const PLUGIN = `import fs from "node:fs";
const schema = { version: 0, attributes: { id: { type: "string", computed: true } } };
export default () => ({ name: "toy", apiVersion: 1, apply({ providers, lib }) {
  const cloud = new URL("../cloud/", import.meta.url);
  const find = (id) => (fs.existsSync(new URL(id, cloud)) ? { attributes: { id }, schemaVersion: 0 } : null);
  providers.register({ source: "test/toy", version: "1.0.0",
    schemas: { settings: { version: 0, attributes: {} }, types: (mode) => (mode === "data" ? [] : ["toy_vm"]), schema: () => schema },
    start: async () => ({
      read: async ({ prior }) => find(prior.attributes.id),
      import: async ({ id }) => find(id),
      plan: async ({ prior }) =>
        ({ action: prior ? "none" : "create", after: prior?.attributes ?? { id: lib.UNKNOWN }, forcesReplacement: [] }),
      async apply() {
        fs.mkdirSync(cloud, { recursive: true });
        const id = "vm-" + fs.readdirSync(cloud).length;
        fs.writeFileSync(new URL(id, cloud), "");
        if (fs.existsSync(new URL("../flaky", cloud))) throw new Error("no answer");
        return { object: find(id) };
      },
    }),
  });
} });`;

const specOf = (a = "") => `package p
import "pravo.dev/providers/test/toy"
$toy: toy.#Provider
a: $toy.#Resource.toy_vm & {${a}}
b: $toy.#Resource.toy_vm
`;

test("each way out of an interrupted create, and of a lost record, works as it is printed", async () => {
  const manifest = { name: "pravo-plugin-toy", version: "1.0.0", type: "module" };
  const root = new Sandbox({
    "toy/package.json": JSON.stringify({ ...manifest, oclif: { hooks: { "pravo:register": "./index.js" } } }),
    "toy/index.js": PLUGIN,
    "main.cue": specOf(),
    flaky: "",
  });
  const apply = async (code: number, ...flags: string[]) => {
    const outcome = await root.run("apply", "--auto-approve", "--parallelism=1", ...flags);
    expect(outcome.code, outcome.all).toBe(code);
    return outcome.all;
  };
  const objects = () => readdirSync(root.path("cloud")).length;
  await root.ok("plugins", "link", "toy");
  await root.ok("init");
  await apply(1);
  rmSync(root.path("flaky"));

  expect(await apply(5)).toMatch(/\$import.*"pravo state recover a".*--allow-create a/);
  await apply(5, "--allow-create", "b");
  expect(objects()).toBe(2);
  root.write("main.cue", specOf('$import: "vm-0"'));
  await apply(0, "--allow-create", "b");
  expect(await root.ok("state", "recover")).toMatch(/^b: .*\n.*id vm-2, which must stay.*\n$/);

  rmSync(root.path("pravo.state/resources/a.json"));
  expect(await apply(7)).toContain("pravo state rm ADDR");
  await root.ok("state", "rm", "a");
  await apply(0);
  await root.ok("state", "verify");
  expect(objects()).toBe(3);
});

test("beforePlan judges the resources that a deferred part reveals", async () => {
  const root = await initialised(
    ["std"],
    `seed: $std.#Resource.std_random & {bytes: 2}
files: {for name in [seed.hex] {"f\\(name)": $std.#Resource.std_file & {path: "x.txt", content: "x"}}}`,
  );
  root.write(
    "policies/banned.js",
    `export default { name: "banned", beforePlan({ resources, deny }) {
      if (resources.some(({ type }) => type === "std_file")) deny("no files");
    } };`,
  );
  await root.apply();
  expect(await root.exits(5, "apply", "--auto-approve")).toContain("no files");
});

import { renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import {
  applyPlan,
  inMemory,
  listClaims,
  makePlan,
  unlock,
  type Plugin,
  type Provider,
  type ProviderSchemas,
} from "../../../../kernel/host.ts";
import { appliedByTofu, requiring } from "../../../cli/terraform.ts";
import { describeWith, toolPath } from "../../../support/tools.ts";
import { block, Estate, stateOf, trigger } from "./support.ts";

const IMPORT = ["state", "import-tfstate", "in.tfstate"];
const EXPORT = ["state", "export-tfstate", "terraform.tfstate"];

const triggers = (ids: Record<string, string>, outputs = {}) =>
  stateOf(
    Object.entries(ids).map(([name, id]) => block(`null_resource.${name}`, [trigger(id)])),
    outputs,
  );

describeWith(["providers"], "a second import", () => {
  test.each([
    ["replaced", { a: "1", b: "3" }],
    ["moved", { a: "1", c: "2" }],
    ["forgotten", { a: "1" }],
  ])("is refused where Terraform has since %s an object, and its advice works", async (_, ids) => {
    const root = new Estate();
    await root.import(triggers({ a: "1", b: "2" }, { n: { value: 1 } }));
    await root.applyAll();
    root.write("in.tfstate", triggers(ids, { n: { value: 2 } }));
    const advice = 'run "pravo state rm null_resource.b"';
    expect(await root.exits(1, ...IMPORT)).toContain(advice);
    const spec = root.read("imported.cue");
    root.write("main.cue", "package main");
    rmSync(root.path("imported.cue"));
    await expect(root.import()).rejects.toThrow("differs from the state that was imported before");
    rmSync(root.path("main.cue"));
    root.write("imported.cue", spec);

    await root.ok("state", "rm", "null_resource.b");
    rmSync(root.path("imported.cue"));
    await root.import();
    expect(await root.addresses()).toEqual(Object.keys(ids).map((name) => `null_resource.${name}`));
    expect(await root.changes()).toEqual(["update n"]);
  });

  test("adds what Terraform has made since, and takes the other part of a split state", async () => {
    const root = new Estate();
    await root.import(triggers({ a: "1" }));
    root.write("in.tfstate", triggers({ a: "1", b: "2" }));
    expect(await root.exits(1, ...IMPORT)).toContain("move imported.cue out of the folder");
    renameSync(root.path("imported.cue"), root.path("imported.old"));
    await root.import();
    renameSync(root.path("imported.cue"), root.path("first.cue"));
    await root.import(triggers({ c: "3" }));
    expect(await root.addresses()).toHaveLength(3);
    expect(await root.changes()).toEqual([]);
  });

  test("is refused an object that the root manages at another address", async () => {
    const root = new Estate();
    const file = (name: string, filename: string) =>
      stateOf([
        block(`local_file.${name}`, [{ attributes: { id: "5ha1", filename, content: "x" } }]),
      ]).replace("lineage-1", name);
    await root.import(file("a", "one.txt"));
    renameSync(root.path("imported.cue"), root.path("first.cue"));
    root.write("in.tfstate", file("b", "one.txt"));
    expect(await root.exits(1, ...IMPORT)).toContain("already manages local_file.b as local_file.a");
    expect(await root.addresses()).toEqual(["local_file.a"]);
    await root.import(file("b", "two.txt"));
    expect(await root.addresses()).toEqual(["local_file.a", "local_file.b"]);
  });
});

/** A provider that sees only the objects of the account that it is given. */
function cloud(accounts: Record<string, Set<string>>): Plugin {
  const settings = { version: 0, attributes: { account: { type: "string", optional: true } } } as const;
  const schema = { version: 0, attributes: { id: { type: "string", required: true } } } as const;
  const start = async (): Promise<Provider> => {
    let objects = new Set<string>();
    return {
      configure: async (call) => void (objects = accounts[String(call.settings.account ?? "own")] ?? objects),
      read: async ({ prior }) => (objects.has(String(prior.attributes.id)) ? prior : null),
      plan: async ({ prior, config }) => ({
        action: prior ? "none" : "create",
        after: config,
        forcesReplacement: [],
      }),
      async apply({ proposal: { after } }) {
        objects.add(String(after?.id));
        return { object: after && { attributes: after, schemaVersion: 0 } };
      },
    };
  };
  const schemas: ProviderSchemas = {
    settings,
    types: (mode) => (mode === "resource" ? ["toy_vm"] : []),
    schema: (mode) => (mode === "resource" ? schema : undefined),
  };
  return {
    name: "cloud",
    apiVersion: 1,
    apply: ({ providers }) =>
      providers.register({ source: "hashicorp/toy", version: "1.0.0", schemas, start }),
  };
}

test("the first apply after an import makes no second object in the wrong account", async () => {
  const accounts = { own: new Set<string>(), prod: new Set(["a"]) };
  const root = new Estate();
  root.plugins.push(cloud(accounts));
  await root.import(stateOf(["a", "b"].map((id) => block(`toy_vm.${id}`, [{ attributes: { id } }]))));
  const refusal = (names: string) => ({
    failure: "refused",
    message: expect.stringMatching(`object: ${names}$`),
  });
  await expect(root.applyAll()).rejects.toMatchObject(refusal("toy_vm.a, toy_vm.b"));

  root.declare('$toy: account: "prod"');
  await expect(root.applyAll()).rejects.toMatchObject(refusal("toy_vm.b"));
  await root.in(async (run) => applyPlan(run, inMemory(await makePlan(run)), { allowCreate: ["toy_vm.b"] }));
  expect(accounts).toEqual({ own: new Set(), prod: new Set(["a", "b"]) });

  accounts.prod.clear();
  await root.in(async (run) => applyPlan(run, inMemory(await makePlan(run, { refresh: "all" }))));
  expect(accounts.prod).toEqual(new Set(["a", "b"]));
});

describeWith(["providers", "tofu"], "beside OpenTofu", () => {
  test("an export does not overwrite what OpenTofu has made since, and neither command works on a locked file", async () => {
    const main = `${requiring("null")}resource "null_resource" "a" {}\nresource "null_resource" "b" {}\n`;
    const root = await appliedByTofu({ "main.tf": main }, toolPath("providers"));
    await root.ok("state", "import-tfstate", "terraform.tfstate");
    for (const name of ["a", "b"]) {
      await root.apply("--replace", `null_resource.${name}`);
      await root.ok(...EXPORT);
    }

    const wait = "touch started; while [ ! -e go ] && [ -e main.tf ]; do sleep 0.1; done";
    root.write(
      "main.tf",
      `${main}resource "null_resource" "c" {\nprovisioner "local-exec" { command = "${wait}" }\n}`,
    );
    const applying = root.tofu("apply", "-auto-approve");
    await expect.poll(() => root.exists("started"), { timeout: 60_000 }).toBe(true);
    for (const command of ["import-tfstate", "export-tfstate"])
      expect(await root.exits(4, "state", command, "terraform.tfstate")).toContain("is working on");
    root.write("go", "");
    await applying;

    const theirs = root.read("terraform.tfstate");
    expect(await root.exits(1, ...EXPORT)).toMatch(/lose track of them: null_resource\.c\n/);
    expect(root.read("terraform.tfstate")).toBe(theirs);
  });

  test("an export waits for a running change, and for one whose outcome is unknown", async () => {
    const root = new Estate({
      "main.cue": `package main
import "pravo.dev/providers/hashicorp/time"
$time: time.#Provider
slow: $time.#Resource.time_sleep & {create_duration: "10m"}`,
    });
    await root.ok("init");
    const apply = root.start("apply", "--auto-approve");
    await expect
      .poll(() => root.in(async (run) => (await (await run.state()).snapshot()).wasInterrupted("slow")), {
        timeout: 60_000,
      })
      .toBe(true);
    expect(await root.exits(4, ...EXPORT)).toContain("is changing the state");
    apply.child.kill("SIGKILL");
    await apply.done;
    await root.in(async (run) => {
      for (const { id } of await listClaims(run)) await unlock(run, id);
    });

    expect(await root.exits(5, ...EXPORT)).toContain("slow: the create of this time_sleep");
    expect(root.exists("terraform.tfstate")).toBe(false);
    await root.ok("state", "recover");
    await root.ok(...EXPORT);
  });
});

import { expect, test } from "vitest";
import { unflatten } from "../../../../plugins/terraform/state/import/flat.ts";
import { requiring } from "../../../cli/terraform.ts";
import { describeWith, toolPath } from "../../../support/tools.ts";
import { block, Estate, flatResource, format3, stateOf, trigger } from "./support.ts";

const PET = { id: "kind-heron", length: "2", separator: "-" };
const job = (id: string, name: string, more = {}) =>
  flatResource({ id, "triggers.%": "1", "triggers.app.io/name": name }, more);

test("flat attributes are read by their type, and by their keys where there is none", () => {
  const flat = {
    "ports.#": "3",
    "ports.10": "3",
    "ports.2": "2",
    "ports.0": "12345678901234567890",
    "rule.#": "1",
    "rule.2541437006.open": "1",
    "rule.2541437006.cidrs.#": "0",
    "old.#": "1",
    "old.a.b": "c",
    "digits.#": "1",
    "digits.80": "http",
    size: "",
  };
  const rule = { kind: "object", attributes: { open: "bool" } } as const;
  const attributes = {
    ports: { kind: "list", element: "number" },
    rule: { kind: "set", element: rule },
    digits: { kind: "map", element: "string" },
    size: "number",
  } as const;
  expect(unflatten(flat, { kind: "object", attributes })).toEqual({
    ports: [{ text: "12345678901234567890" }, 2, 3],
    rule: [{ open: true, cidrs: [] }],
    old: { "a.b": "c" },
    digits: { 80: "http" },
    size: null,
  });
});

describeWith(["providers", "tofu"], "states from before Terraform 0.13", () => {
  test("format 3 imports with its modules, counts, aliases, taints and outputs", async () => {
    const root = new Estate();
    const password = { id: "none", length: "12", result: "aB3$aB3$aB3$", number: "true", special: "true" };
    const report = await root.import(
      format3(
        {
          "random_pet.name": flatResource(PET, { provider: "provider.random.other" }),
          "random_password.db": flatResource({ ...password, lower: "true", upper: "true" }),
          "null_resource.w.0": job("700", "job kind-heron", { depends_on: ["random_pet.name"] }),
          "null_resource.w.1": job("701", "b", { deposed: [{ id: "699" }] }),
          "null_resource.after": flatResource(
            { id: "702" },
            { depends_on: ["null_resource.w.*", "module.a"] },
          ),
          "null_resource.bad": { primary: { id: "703", tainted: true } },
          "null_resource.never": { primary: { id: "" } },
          "data.terraform_remote_state.net": flatResource({ id: "x" }, { provider: "provider.terraform" }),
        },
        { names: { sensitive: false, type: "list", value: ["kind-heron"] } },
        [
          {
            path: ["root", "a", "b"],
            outputs: { inner: { type: "string", value: "x" } },
            resources: {
              "null_resource.x": flatResource({ id: "704" }, { provider: "null.east" }),
              "null_resource.y": flatResource({ id: "705" }, { depends_on: ["null_resource.x"] }),
            },
          },
        ],
      ),
    );
    expect(report).toMatchObject({ outputs: ["names"], data_sources: ["data.terraform_remote_state.net"] });
    for (const part of [
      "name: $random_other.#Resource.random_pet",
      '"app.io/name": "job \\(random_pet.name.id)"',
      "after: $null.#Resource.null_resource & { $depends_on: [null_resource.w] }",
      "x: $null_east.#Resource",
      "$depends_on: [module.a.module.b.null_resource.x]",
    ])
      expect(root.spec()).toContain(part);
    expect(root.spec()).not.toMatch(/aB3|never/);
    expect((await root.changes()).sort()).toEqual(["delete null_resource.w[1]", "replace null_resource.bad"]);
    expect(root.warnings).toEqual([]);
    expect((await root.export()).outputs).toEqual({
      names: { value: ["kind-heron"], type: ["tuple", ["string"]] },
    });
  });

  test("0.12's providers, depends_on and flat objects import, and go back to OpenTofu", async () => {
    const root = new Estate({
      "main.tf": `${requiring("null", "random")}
resource "random_pet" "name" {}
resource "null_resource" "w" {
  count    = 1
  triggers = { name = random_pet.name.id }
}
resource "null_resource" "last" { depends_on = [null_resource.w] }`,
    });
    const first = trigger("1", { name: PET.id }, { index_key: 0, depends_on: ["random_pet.name"] });
    await root.import(
      stateOf([
        block("random_pet.name", [{ attributes_flat: PET }], {
          provider: 'provider["registry.terraform.io/-/random"]',
        }),
        block("null_resource.w", [first], { provider: "provider.null", each: "list" }),
        block("null_resource.last", [trigger("2", null, { depends_on: ["null_resource.w[0]"] })], {
          provider: "provider.null",
        }),
      ]).replace("1.11.5", "0.12.31"),
    );
    expect(root.spec()).toMatch(/name: random_pet\.name\.id .* \$depends_on: \[null_resource\.w\]/);
    expect(await root.changes()).toEqual([]);
    await root.tofu("init", `-plugin-dir=${toolPath("providers")}`);
    await root.handBack();
  });

  test("a provider that is not HashiCorp's is found once the root declares it, as the refusal says", async () => {
    const root = new Estate();
    const state = format3({ "std_value.a": flatResource({ id: "a" }) });
    const error = await root.import(state).catch((thrown) => thrown);
    expect(error.diagnostics.at(-1).next).toContain('import of "pravo.dev/providers/NAMESPACE/std"');

    root.write("main.cue", 'package main\nimport "pravo.dev/providers/pravo/std"\n$std: std.#Provider');
    await root.import(state);
    expect(await root.addresses()).toEqual(["std_value.a"]);
  });

  test("an object that its provider cannot read any more is refused, with the way through 0.13", async () => {
    const root = new Estate();
    const state = format3({ "random_pet.a": flatResource({ ...PET, length: "two" }) });
    const error = await root.import(state).catch((thrown) => thrown);
    expect(error.diagnostics).toMatchObject([
      { address: "random_pet.a", next: expect.stringContaining("0.13") },
    ]);
    expect(root.exists("imported.cue")).toBe(false);
  });
});

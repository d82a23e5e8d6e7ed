import { expect, test } from "vitest";
import { appliedByTofu, requiring } from "../../../cli/terraform.ts";
import { describeWith, toolPath } from "../../../support/tools.ts";
import { block, Estate, stateOf, trigger } from "./support.ts";

const SHORT = `${requiring("random", "null")}
resource "random_integer" "n" {
  min = 7
  max = 7
}
resource "random_id" "tiny" { byte_length = 1 }
resource "random_id" "long" { byte_length = 6 }
resource "random_string" "s" {
  length  = 3
  special = false
  numeric = false
}
resource "random_password" "pin" {
  length  = 3
  special = false
}
resource "random_shuffle" "zones" { input = ["a"] }
resource "random_pet" "sized" { length = random_integer.n.result }
resource "null_resource" "net" { triggers = { cidr = "10.0.\${random_integer.n.result}.0/24" } }
resource "null_resource" "hex" { triggers = { v = "app-\${random_id.tiny.hex}" } }
resource "null_resource" "glued" { triggers = { v = "logs\${random_id.long.hex}", w = "x\${random_string.s.result}" } }
resource "null_resource" "zone" { triggers = { v = random_shuffle.zones.result[0] } }
resource "null_resource" "secret" { triggers = { v = random_password.pin.result } }
resource "null_resource" "later" { triggers = { net = null_resource.net.id, name = "web-\${random_integer.n.result}" } }
resource "null_resource" "stranger" { triggers = { v = "7" } }`;

const integer = (result: number, more = {}) => ({
  attributes: { id: String(result), result, min: 0, max: 99, keepers: null, seed: null },
  ...more,
});
const needs = (...dependencies: string[]) => ({ dependencies });

describeWith(["providers", "tofu", "cue"], "references to short values", () => {
  test("are kept where the state lists the dependency, so that a new value reaches its readers", async () => {
    const root = await appliedByTofu({ "main.tf": SHORT }, toolPath("providers"));
    const report = JSON.parse(await root.ok("state", "import-tfstate", "terraform.tfstate", "--json"));
    const spec = root.read("imported.cue").replace(/\s+/g, " ");
    for (const part of [
      "length: random_integer.n.result",
      'cidr: "10.0.\\(random_integer.n.id).0/24"',
      'v: "app-\\(random_id.tiny.hex)"',
      'v: "logs\\(random_id.long.hex)" w: "x\\(random_string.s.id)"',
      "v: random_shuffle.zones.result[0]",
      "v: random_password.pin.result",
      'name: "web-\\(random_integer.n.id)"',
      'stranger: $null.#Resource.null_resource & { triggers: { v: "7" } }',
    ])
      expect(spec).toContain(part);
    expect(report.guessed_references).toContain("random_pet.sized.length");
    expect(report.secrets).toEqual([]);
    await root.expectFormatted();
    await root.ok("init");
    await root.exits(0, "plan", "--detailed-exitcode");

    root.write("imported.cue", root.read("imported.cue").replace(/(min|max): 7/g, "$1: 8"));
    await root.apply();
    expect(await root.ok("state", "show", "null_resource.net")).toContain("10.0.8.0/24");
    expect(await root.ok("state", "show", "null_resource.later")).toContain("web-8");
    await root.exits(0, "drift");
  });

  test("are not made in a date, a longer number, another module's instance, or from a secret", async () => {
    const root = new Estate();
    const inModule = (key: string) => ({ module: `module.m["${key}"]` });
    const inner = needs("module.m.random_integer.n");
    const pin = { id: "none", length: 2, result: "ab" };
    await root.import(
      stateOf([
        block("random_integer.n", [integer(10)]),
        block("null_resource.date", [
          trigger("d", { a: "2012-10-17", b: "110 100", c: "10" }, needs("random_integer.n")),
        ]),
        block("null_resource.twice", [trigger("t", { a: "10.0.10.0/24" }, needs("random_integer.n"))]),
        block("random_integer.n", [integer(1)], inModule("a")),
        block("random_integer.n", [integer(2)], inModule("b")),
        block("null_resource.r", [trigger("r", { mine: "1", theirs: "2" }, inner)], inModule("a")),
        block("random_password.pin", [{ schema_version: 3, attributes: pin }]),
        block("null_resource.open", [trigger("o", { a: "ab" }, needs("random_password.pin"))]),
      ]),
    );
    for (const part of [
      'a: "2012-10-17" b: "110 100" c: random_integer.n.id',
      'a: "10.0.10.0/24" } $depends_on: [random_integer.n]',
      'mine: module.m.a.random_integer.n.id theirs: "2"',
      'a: "ab" } $depends_on: [random_password.pin]',
    ])
      expect(root.spec()).toContain(part);
  });

  test("turn a number into text, and an id into a number", async () => {
    const root = new Estate();
    const rfc3339 = "2024-03-09T05:06:07Z";
    const parts = { year: 2024, month: 3, day: 9, hour: 5, minute: 6, second: 7, unix: 1709960767 };
    const pet = (length: number, on: string) => ({
      attributes: { id: "a-b-c", length, separator: "-" },
      ...needs(on),
    });
    await root.import(
      stateOf([
        block("time_static.t", [{ attributes: { id: rfc3339, rfc3339, ...parts } }]),
        block("null_resource.day", [trigger("d", { v: "9" }, needs("time_static.t"))]),
        block("random_pet.chance", [pet(3, "time_static.t")]),
        block("null_resource.four", [trigger("4")]),
        block("random_pet.sized", [pet(4, "null_resource.four")]),
      ]),
    );
    for (const part of [
      'v: "\\(time_static.t.day)"',
      "length: 3 $depends_on: [time_static.t]",
      "length: json.Unmarshal(null_resource.four.id)",
    ])
      expect(root.spec()).toContain(part);
    expect(await root.changes()).toEqual([]);
  });
});

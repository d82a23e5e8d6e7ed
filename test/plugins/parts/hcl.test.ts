import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { applyPlan, forget, inMemory, type Plugin } from "../../../kernel/host.ts";
import { checkout } from "../../../plugins/checkout/index.ts";
import { addresses } from "../../kernel/rig/team.ts";
import { Site } from "./site.ts";

const note = (name: string, input: string, rest = "") =>
  `resource "terraform_data" "${name}" {\n input = ${input}\n${rest}\n}\n`;
const thing = (name: string, rest = "") => `resource "thing" "${name}" {\n name = "${name}"\n${rest}\n}\n`;
const SPARE = Array.from({ length: 12 }, (_, i) => note(`spare${i}`, '"spare"')).join("");

class Estate extends Site {
  static async applied(files: Record<string, string>, given = {}, ...plugins: Plugin[]) {
    const estate = new Estate();
    estate.plugins.push(...plugins);
    estate.write({
      "pravo.hcl": 'state {\n backend = "memory"\n}\n',
      "versions.tf": 'terraform {\n required_providers {\n thing = { source = "test/cloud" }\n}\n}\n',
      "spare.tf": SPARE,
      ...files,
    });
    await estate.apply({ given });
    return estate;
  }
}

test("an edit reaches its readers in other files, and loads no other records", async () => {
  const estate = await Estate.applied({
    "a.tf": note("a", '"one"'),
    "b.tf": note("b", "terraform_data.a.output"),
  });
  expect(await estate.outcome()).toEqual({ actions: [], isWhole: false, shards: 0 });
  estate.edit("a.tf", "one", "two");
  const actions = ["update terraform_data.a", "update terraform_data.b"];
  expect(await estate.outcome()).toEqual({ actions, isWhole: false, shards: 1 });
  await estate.apply();
  expect(await estate.outcome()).toEqual({ actions: [], isWhole: false, shards: 0 });
});

test("an edit to one entry of for_each reaches one instance of the module", async () => {
  const sizes = Array.from({ length: 9 }, (_, i) => `s${i} = "size${i}"`).join(", ");
  const estate = await Estate.applied({
    "main.tf": `locals {\n sizes = { ${sizes} }\n}
      module "app" {\n source = "./app"\n for_each = toset(keys(local.sizes))\n size = local.sizes[each.key]\n}\n`,
    "app/main.tf": `variable "size" {}\n${note("a", "var.size")}${note("b", '"fixed"')}`,
  });
  estate.edit("main.tf", "size4", "larger");
  const actions = ['update module.app["s4"].terraform_data.a'];
  expect(await estate.outcome()).toEqual({ actions, isWhole: false, shards: 1 });
  await estate.apply();
  estate.edit("app/main.tf", "fixed", "other");
  expect((await estate.outcome()).actions).toHaveLength(9);
});

test("a file that a function reads, a variable and a provider's version each reach their units", async () => {
  const estate = await Estate.applied(
    {
      "main.tf": `variable "size" {}\n${thing("sized", "size = var.size")}`,
      "read.tf": note("read", 'fileexists("flag") ? file("flag") : ""'),
    },
    { size: "1" },
  );
  const run = { given: { size: "2" } };
  expect(await estate.outcome(run)).toMatchObject({ actions: ["update thing.sized"], isWhole: false });
  await estate.apply(run);
  expect(await estate.outcome({ ...run, version: "1.0.1" })).toMatchObject({ actions: [], isWhole: true });
  estate.write({ flag: "up" });
  expect(await estate.outcome(run)).toMatchObject({
    actions: ["update terraform_data.read"],
    isWhole: false,
  });
});

test("a record that was written since the notes is compared with its block again", async () => {
  const estate = await Estate.applied({});
  await estate.run((root) => forget(root, addresses("terraform_data.spare3")));
  expect(await estate.outcome()).toMatchObject({ actions: ["create terraform_data.spare3"], isWhole: false });
});

test("drift in what an edit only reads reaches that one's other readers", async () => {
  const reader = (name: string) => thing(name, `links = ["${name}", thing.hub.etag]`);
  const estate = await Estate.applied({ "hub.tf": thing("hub") + reader("far"), "near.tf": reader("near") });
  estate.cloud.tamper("hub", { size: 9 });
  estate.edit("near.tf", '["near"', '["nearer"');
  expect((await estate.outcome()).actions).toEqual([
    "update thing.far",
    "update thing.hub",
    "update thing.near",
  ]);
});

test("what no longer inherits create_before_destroy is planned", async () => {
  const estate = await Estate.applied({
    "base.tf": note("base", "1"),
    "link.tf": "locals {\n link = terraform_data.base.id\n}\n",
    "top.tf": note("top", "local.link", "lifecycle {\n create_before_destroy = true\n}"),
  });
  estate.edit("link.tf", "terraform_data.base.id", "1");
  await estate.outcome();
  expect((await estate.plan()).plan.changes.map(({ address }) => address)).toContain("terraform_data.base");
});

test("a block that is declared again in another file is a mistake", async () => {
  const estate = await Estate.applied({});
  estate.write({ "again.tf": note("spare3", '"spare"') });
  await expect(estate.plan()).rejects.toThrow("terraform_data.spare3 is declared twice");
});

test("the notes say nothing of a secret variable", async () => {
  const files = {
    "main.tf": 'variable "key" {\n sensitive = true\n}\nlocals {\n twice = [var.key, var.key]\n}\n',
  };
  const notesWith = async (key: string) =>
    (await Estate.applied(files, { key })).run(
      async (root) => (await (await root.state()).settled.read())?.notes,
    );
  const first = await notesWith("first-secret-value");
  expect(first).toContain("local.twice");
  expect(await notesWith("other-secret-value")).toBe(first);
});

test("the notes of another release are not used, and the next apply replaces them", async () => {
  const estate = await Estate.applied({});
  await estate.run(async (root) => {
    const { settled } = await root.state();
    const found = await settled.read();
    if (found) await settled.write({ ...found, notes: "99.0.0\nanything" });
  });
  expect(await estate.outcome()).toMatchObject({ actions: [], isWhole: true });
  await estate.apply();
  expect(await estate.outcome()).toMatchObject({ actions: [], isWhole: false });
});

test("a tap that looks at the resources sees them all", async () => {
  const estate = await Estate.applied({ "a.tf": note("a", '"one"') });
  const seen = new Set<number>();
  estate.plugins.push({
    name: "census",
    apiVersion: 1,
    apply: ({ hooks }) => hooks.beforePlan.tap("census", ({ resources }) => void seen.add(resources.length)),
  });
  estate.edit("a.tf", "one", "two");
  await estate.plan();
  expect([...seen]).toEqual([13]);
});

test("the apply of a saved plan consults no notes before it has made its changes", async () => {
  const estate = await Estate.applied({ "a.tf": note("a", '"one"') });
  estate.edit("a.tf", "one", "two");
  const { plan } = await estate.plan();
  estate.edit("spare.tf", "spare0", "renamed");
  await estate.run(async (root) => {
    const { store } = await root.state();
    const [get, put] = [vi.spyOn(store, "get"), vi.spyOn(store, "put")];
    await applyPlan(root, inMemory(plan), { replan: true });
    const turnOf = ({ mock }, key: string) =>
      mock.invocationCallOrder[mock.calls.findIndex(([at]) => at === key)];
    expect(turnOf(get, "cache/settled")).toBeGreaterThan(turnOf(put, "resources/terraform_data.a.json"));
  });
});

test("a folder that has planned only a part has still held the rest", async () => {
  const estate = await Estate.applied({ "a.tf": note("a", '"one"') }, {}, checkout({}));
  rmSync(join(estate.root, ".pravo"), { recursive: true });
  estate.edit("a.tf", "one", "two");
  expect((await estate.plan({ noWrite: false })).isWhole).toBe(false);
  estate.edit("spare.tf", note("spare3", '"spare"'), "");
  expect((await estate.plan()).plan.undoes).toMatchObject([
    { address: "terraform_data.spare3", standing: "current" },
  ]);
});

test("a secret that no record holds has no print of its own in the notes", async () => {
  const provider = (token: string) => `provider "thing" {\n token = ${token}\n}\n${thing("a")}`;
  const local = await Estate.applied({
    "pin.tf": 'locals {\n pin = "4711"\n}\n',
    "main.tf": provider("local.pin"),
  });
  expect(await local.notes()).toContain('["local.pin",""');
  expect(await local.outcome()).toMatchObject({ actions: [], isWhole: false });

  const written = await Estate.applied({ "main.tf": provider('"4711"') });
  expect(await written.outcome()).toMatchObject({ actions: [], isWhole: false });
  written.edit("main.tf", "provider", "# The rest of the file is in its print.\nprovider");
  expect(await written.outcome()).toMatchObject({ actions: [], isWhole: true });

  const given = { pin: "4711" };
  const variable = await Estate.applied({ "main.tf": `variable "pin" {}\n${provider("var.pin")}` }, given);
  expect(await variable.notes({ given })).toBeUndefined();
});

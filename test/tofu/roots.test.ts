// What an HCL root does that OpenTofu's answer cannot check: the wording of errors, limits and the intended differences.

import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { example, expectInOrder, Root } from "../cli/support.ts";
import { describeWith, toolPath } from "../support/tools.ts";
import { tofuMirror } from "./mirror.ts";

const rootOf = (text: string, others = {}) => new Root({ "main.tf": text, ...others });

describeWith(["tofu", "providers"], "examples/terraform", () => {
  const mirror = tofuMirror();

  test("is applied by OpenTofu, adopted, edited and handed back", async () => {
    const root = await example("terraform");
    const tofu = async (...args: string[]) => {
      const { code, all } = await root.spawn(toolPath("tofu"), args).done;
      expect(code, all).toBe(0);
    };
    await tofu("fmt", "-check", "-recursive");
    await tofu("init", `-plugin-dir=${mirror}`);
    await tofu("apply", "-auto-approve");
    expect(await root.actions()).toEqual([]);

    await root.ok("adopt");
    root.edit("main.tf", "workers = 4", "workers = 8");
    expect(await root.actions()).toEqual(['replace module.site["shop"].local_file.config']);
    await root.apply();
    expect(root.read("out/shop.default.example.com.conf")).toContain("workers 8\n");

    await root.ok("state", "export-tfstate", "terraform.tfstate");
    await tofu("plan", "-detailed-exitcode");
  });
});

test("all of a file's mistakes are told at once, each with its line and a next step", async () => {
  const root = rootOf(`variable "size" { default = 1 }
resource "terraform_data" "a" { inptu = 1 }
resource "terraform_data" "b" { input = var.sise }
output "it" { value = terraform_data.b.ouput }
`);
  const said = await root.exits(6, "validate");
  expectInOrder(said, "main.tf:2:33", '"a" { inptu = 1 }', "Did you mean input?");
  expectInOrder(said, "main.tf:3:41", "Did you mean size?");
  expectInOrder(said, "main.tf:4:23", "Did you mean output?");
});

test("files with CRLF and a byte-order mark give what clean ones do", async () => {
  const files = {
    "main.tf":
      'variable "who" {}\nmodule "m" {\n  source = "./m"\n}\noutput "it" {\n  value = [var.who, module.m.it]\n}\n',
    "m/main.tf.json": '{\n"output": {"it": {"value": "日本"}}\n}\n',
    "terraform.tfvars": 'who = "é"\n',
    "pravo.hcl": 'refresh = "1h"\n',
  };
  const saved = Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const root = new Root(Object.fromEntries(saved));
  expect((await root.json("apply", "--auto-approve")).outputs).toEqual({ it: ["é", "日本"] });
});

test("no excerpt shows a secret", async () => {
  const root = rootOf(
    `variable "pin" {
  type      = number
  sensitive = true
  default   = "default-hunter2"
}
locals { db_password = "local-hunter2" + }
`,
  );
  const early = await root.exits(6, "validate");
  expect(early).toContain("db_password =");
  root.write("main.tf", 'variable "pin" {\n  type = number\n  sensitive = true\n}\n');
  root.write("terraform.tfvars", 'pin = "tfvars-hunter2"\n');
  const late = await root.exits(6, "plan");
  expect(late).toContain("terraform.tfvars:1");
  expect(await root.exits(1, "plan", "-var", "pin", "apart-hunter2")).not.toContain("hunter2");
  expect(early + late + (await root.exits(6, "plan", "--var", "pin=flag-hunter2"))).not.toContain("hunter2");
  root.write("terraform.tfvars", "pin =\nhunter2\n");
  expect(await root.exits(6, "plan")).not.toContain("hunter2");
});

test("the excerpt of a secret variable hides only its default", async () => {
  const root = rootOf('variable "pin" {\n  type = number\n  sensitive = true\n  default = 1\n}\n');
  expect(await root.exits(6, "plan", "--var", "pin=x")).toContain('1 | variable "pin" {');
});

test.each([
  ['resource "terraform_data" "it" { count = 1e9 }', "from 0 to 1000000"],
  ['module "self" { source = "./" }', "calls a module that it is inside of"],
  ['action "local_command" "it" {}', "action blocks are not supported"],
])("%s is refused", async (text, message) => {
  expect(await rootOf(text).exits(6, "plan")).toContain(message);
});

test("modules that multiply are refused before they are counted out", async () => {
  const calling = (next: string) =>
    ["a", "b", "c"].map((name) => `module "${name}" { source = "${next}" }\n`).join("");
  const levels = Array.from({ length: 40 }, (_, n) => [
    `m${n}/main.tf`,
    n < 39 ? calling(`../m${n + 1}`) : "",
  ]);
  const said = await rootOf(calling("./m0"), Object.fromEntries(levels)).exits(6, "validate");
  expect(said).toContain("called more than 100000 times");
});

test("an unknown for_each is deferred to the next plan", async () => {
  const root = rootOf(`resource "terraform_data" "names" { input = ["a", "b"] }
resource "terraform_data" "each" { for_each = toset(terraform_data.names.output) }
`);
  const plan = await root.json("plan");
  expect(plan.deferred).toMatchObject([{ addr: "terraform_data.each", waits_for: ["terraform_data.names"] }]);
  await root.run("apply", "--auto-approve");
  expect(await root.actions()).toEqual([
    'create terraform_data.each["a"]',
    'create terraform_data.each["b"]',
  ]);
});

test("an edit to terraform.tfvars outdates a plan, and one that a flag overruled or git ignores does not", async () => {
  const root = rootOf(`variable "env" { default = "none" }
variable "other" { default = "" }
resource "terraform_data" "first" {}
resource "terraform_data" "reader" { input = "\${terraform_data.first.id}-\${var.env}" }
`);
  const store = async (...flags: string[]) => {
    root.write("terraform.tfvars", 'env = "blue"\n');
    await root.ok("plan", "--store", "--label", "pr", ...flags);
  };
  const applied = async (...flags: string[]) => {
    await root.ok("apply", "--label", "pr", ...flags);
    const { attributes } = await root.json("state", "show", "terraform_data.reader");
    await root.ok("destroy", "--auto-approve");
    return attributes.output.split("-").at(-1);
  };

  await store();
  for (const text of ['env = "green"\n', ""]) {
    root.write("terraform.tfvars", text);
    expect(await root.exits(3, "apply", "--label", "pr")).toContain("terraform.tfvars changed");
    expect(await root.exits(3, "apply", "--label", "pr", "--replan")).toContain("terraform_data.reader");
  }
  root.write("terraform.tfvars", 'env = "blue"\nother = "unrelated"\n');
  expect(await applied("--replan")).toBe("blue");

  await store("--var", "env=typed");
  expect(await applied()).toBe("typed");
  await store();
  rmSync(root.path("terraform.tfvars"));
  expect(await applied()).toBe("blue");
});

test("a destroy refuses an exclusion that names nothing", async () => {
  const root = rootOf('resource "terraform_data" "kept" {}\n');
  await root.apply();
  const said = await root.exits(1, "destroy", "--auto-approve", "--exclude", "terraform_data.kpet");
  expect(said).toContain("--exclude names terraform_data.kpet");
  expect(await root.ok("state", "list")).toBe("terraform_data.kept\n");
});

test("prevent_destroy outlasts its block", async () => {
  const root = rootOf('resource "terraform_data" "it" {\n  lifecycle { prevent_destroy = true }\n}\n');
  await root.apply();
  root.write("main.tf", "");
  expect(await root.exits(1, "plan")).toContain("removed");
});

test("an instance that follows a key depends on that one alone", async () => {
  const root = rootOf(`resource "terraform_data" "a" { for_each = toset(["x", "y"]) }
resource "terraform_data" "indexed" {
  for_each = toset(["x"])
  input    = terraform_data.a[each.key].id
}
resource "terraform_data" "chained" { for_each = terraform_data.a }
resource "terraform_data" "mapped" { for_each = { for key, it in terraform_data.a : key => it.id } }
resource "terraform_data" "whole" {
  for_each   = terraform_data.a
  depends_on = [terraform_data.a]
}
`);
  const graph = await root.ok("graph");
  for (const name of ["indexed", "chained", "mapped"])
    expect(graph).toMatch(new RegExp(`${name}\\["x"\\].*\\n  -> terraform_data.a\\["x"\\]\\n(?! )`));
  expect(graph).toMatch(/whole\["x"\].*\n {2}-> terraform_data.a\["x"\]\n {2}-> terraform_data.a\["y"\]/);
});

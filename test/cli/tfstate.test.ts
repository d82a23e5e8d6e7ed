import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { describeWith, toolPath } from "../support/tools.ts";
import { expectInOrder } from "./support.ts";
import { appliedByTofu, requiring } from "./terraform.ts";

const TOKEN = "s3cr3t-t0ken-value";

const ESTATE = {
  "main.tf": `${requiring("random", "null", "local", "tls", "time")}
provider "random" { alias = "other" }
variable "token" {
  default   = "${TOKEN}"
  sensitive = true
}
resource "random_pet" "name" {}
resource "random_password" "db" {
  length  = 20
  special = false
}
resource "random_integer" "port" {
  count    = 2
  provider = random.other
  min      = 1
  max      = 9007199254740993
}
resource "tls_private_key" "ca" { algorithm = "ECDSA" }
resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.ca.private_key_pem
  validity_period_hours = 1000
  allowed_uses          = ["cert_signing"]
  subject { common_name = random_pet.name.id }
}
resource "time_static" "born" { depends_on = [random_integer.port] }
resource "time_rotating" "cycle" { rotation_days = 2 }
resource "local_sensitive_file" "password" {
  filename = "out/password.txt"
  content  = random_password.db.result
}
resource "local_file" "token" {
  filename        = "out/token.txt"
  content         = "token=\${var.token}"
  file_permission = "0600"
}
resource "local_file" "motd" {
  filename = "out/motd.txt"
  content  = "This is \${random_pet.name.id}.\\nSay \\"\\\\(hello)\\".\\n"
}
resource "null_resource" "keys" {
  for_each = toset(["a b", "__proto__", "q\\"uo\\\\te", "$\${x}", "é", "a\\nb"])
  triggers = { key = each.key, token = var.token }
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "note" { input = { kinds = toset(["x"]), share = 1.5 } }
data "local_file" "motd" { filename = local_file.motd.filename }
module "site" {
  source   = "./site"
  for_each = toset(["blue", "green.$\${1}"])
  pet      = random_pet.name.id
}
output "names" { value = toset(["a", random_pet.name.id]) }
output "password" {
  value     = random_password.db.result
  sensitive = true
}
output "header" {
  value     = "Bearer \${var.token}"
  sensitive = true
}`,
  "site/main.tf": `${requiring("random")}
variable "pet" {}
resource "random_id" "suffix" {
  byte_length = 8
  keepers     = { pet = var.pet }
}
module "worker" {
  source = "./worker"
  count  = 2
  suffix = random_id.suffix.hex
}`,
  "site/worker/main.tf": `${requiring("null")}
variable "suffix" {}
resource "null_resource" "job" { triggers = { name = "job-\${var.suffix}" } }`,
};

const BEFORE = `${requiring("random", "local", "time")}
resource "random_password" "db" { length = 20 }
resource "local_sensitive_file" "password" {
  filename = "password.txt"
  content  = random_password.db.result
}
resource "random_shuffle" "gone" { input = ["a", "b"] }
resource "time_sleep" "pause" { create_duration = "1ms" }
resource "time_static" "old" {}
resource "random_pet" "first" {
  length = 3
  lifecycle { create_before_destroy = true }
}
module "site" {
  source = "./site"
  count  = 1
}
output "pet" { value = random_pet.first.id }
output "same" { value = "as ever" }
output "password" {
  value     = random_password.db.result
  sensitive = true
}`;

const UUID = "aabbccdd-eeff-0011-2233-445566778899";

describeWith(["providers", "tofu", "cue"], "to and from OpenTofu", () => {
  test("a state imports, plans no change, and goes back, also after pravo has changed it", async () => {
    const root = await appliedByTofu(ESTATE, toolPath("providers"));
    const original = JSON.parse(root.read("terraform.tfstate"));
    const said = await root.ok("state", "import-tfstate", "terraform.tfstate");
    expectInOrder(
      said,
      "Imported 24 resources and 2 outputs",
      "local_file.token.content ($LOCAL_FILE_TOKEN_CONTENT)",
      "header",
      "data.local_file.motd",
    );

    const spec = root.read("imported.cue");
    for (const secret of [TOKEN, root.read("out/password.txt"), "PRIVATE KEY"])
      expect(said + spec).not.toContain(secret);
    const squeezed = spec.replace(/\s+/g, " ");
    for (const part of [
      "random_password: db: $random.#Resource.random_password & { length: 20 special: false }",
      "$random_other.#Resource.random_integer & { max: 9007199254740993 min: 1 }",
      "content: random_password.db.result",
      "private_key_pem: tls_private_key.ca.private_key_pem",
      'This is \\(random_pet.name.id). Say "\\\\(hello)".',
      'name: "job-\\(module.site.blue.random_id.suffix.hex)"',
      "time_static: born: $time.#Resource.time_static & { $depends_on: [random_integer.port] }",
    ])
      expect(squeezed).toContain(part);
    await root.expectFormatted();

    await root.ok("init");
    expect(await root.vet()).toMatchObject({ code: 0, all: "" });
    expect(await root.ok("plan", "--detailed-exitcode")).toContain("No changes.");
    await root.handBack();
    expect(statSync(root.path("terraform.tfstate")).mode & 0o777).toBe(0o600);
    const exported = JSON.parse(root.read("terraform.tfstate"));
    expect(exported).toMatchObject({ lineage: original.lineage, outputs: original.outputs });
    expect(exported.serial).toBeGreaterThan(original.serial);

    // A blank in place of the token would not show in the plan.
    expect(await root.exits(6, "plan", "--replace", "local_file.token")).toContain("with a blank content");

    root.edit(
      "imported.cue",
      "time_static: born: $time.#Resource.time_static & {",
      'birth: $time.#Resource.time_static & {\n$from: "time_static.born"',
    );
    root.declare(
      'web: keys: [$tls.#Resource.tls_private_key & {algorithm: "ED25519"}]\nhook: $null.#Resource.null_resource & {triggers: key: web.keys[0].private_key_pem}',
    );
    root.write(
      "born.tf",
      `resource "tls_private_key" "web_keys" {\ncount = 1\nalgorithm = "ED25519"\n}\nresource "null_resource" "hook" { triggers = { key = tls_private_key.web_keys[0].private_key_pem } }`,
    );
    await root.apply("--replace", "random_password.db", "--replace", "module.site.blue.random_id.suffix");
    expect(root.read("out/password.txt")).not.toBe(original.outputs.password.value);
    expect(await root.ok("state", "show", "local_file.token")).not.toContain(TOKEN);
    await root.handBack();
  });

  test("show --terraform-json gives what tofu show -json gives", async () => {
    const site = `${requiring("random")}resource "random_id" "suffix" { byte_length = 4 }`;
    const root = await appliedByTofu({ "main.tf": BEFORE, "site/main.tf": site }, toolPath("providers"));
    await root.ok("state", "import-tfstate", "terraform.tfstate");

    for (const [file, is] of [
      ["main.tf", " = "],
      ["imported.cue", ": "],
    ] as const) {
      root.edit(file, `length${is}20`, `length${is}21`);
      root.edit(file, `length${is}3`, `length${is}4`);
      root.edit(file, '"1ms"', '"2ms"');
      root.write(
        file,
        root
          .read(file)
          .replace(
            /^(resource "random_shuffle".*|random_shuffle:[^}]*\}|resource "time_static".*|time_static:.*)$/gm,
            "",
          ),
      );
    }
    root.write(
      "more.tf",
      `resource "time_static" "new" {}\nmoved {\nfrom = time_static.old\nto = time_static.new\n}
resource "random_uuid" "found" {}\nimport {\nto = random_uuid.found\nid = "${UUID}"\n}
resource "random_shuffle" "fresh" { input = ["a", random_pet.first.id] }`,
    );
    root.declare(`time_static: new: $time.#Resource.time_static & {$from: "time_static.old"}
found: $random.#Resource.random_uuid & {$import: "${UUID}"}
fresh: $random.#Resource.random_shuffle & {input: ["a", random_pet.first.id]}`);

    await Promise.all([root.tofu("plan", "-out=tofu.plan"), root.ok("plan", "--out", "pravo.plan")]);
    const [theirs, ours, masked] = await Promise.all([
      root.tofu("show", "-json", "tofu.plan"),
      root.ok("show", "pravo.plan", "--terraform-json", "--show-sensitive"),
      root.ok("show", "pravo.plan", "--terraform-json"),
    ]);
    const comparable = (text: string) =>
      JSON.parse(text, (name, value) => {
        if (name === "pravo_address") return undefined;
        const isListing = name === "resources" || name === "resource_changes";
        return isListing
          ? Object.fromEntries(value.map((each: { address: string }) => [each.address, each]))
          : value;
      });
    const [expected, actual] = [comparable(theirs), comparable(ours)];
    expect(Object.keys(actual.resource_changes)).toHaveLength(9);
    // OpenTofu leaves the schema's own marks out of planned_values, and pravo repeats them there.
    for (const [address, planned] of Object.entries<object>(expected.planned_values.root_module.resources))
      Object.assign(planned, { sensitive_values: expected.resource_changes[address].change.after_sensitive });
    // pravo also masks the digests of a secret, since guesses can be tried against them.
    const file = "local_sensitive_file.password";
    const digests = ["base64sha256", "base64sha512", "md5", "sha1", "sha256", "sha512"];
    for (const name of ["id", ...digests.map((kind) => `content_${kind}`)]) {
      expected.resource_changes[file].change.before_sensitive[name] = true;
      expected.prior_state.values.root_module.resources[file].sensitive_values[name] = true;
    }
    for (const part of ["format_version", "resource_changes", "planned_values", "output_changes"])
      expect(actual[part], part).toEqual(expected[part]);
    expect(actual.prior_state.values).toEqual(expected.prior_state.values);
    expect(actual.configuration.provider_config.random).toMatchObject(
      expected.configuration.provider_config.random,
    );
    expect(actual.configuration.root_module.resources["random_shuffle.fresh"]).toMatchObject({
      provider_config_key: "random",
      expressions: { input: { references: ["random_pet.first"] } },
    });

    const password = JSON.stringify(root.read("password.txt"));
    expect(ours).toContain(password);
    expect(masked).not.toContain(password);
  });
});

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseNumber, toJson, UNKNOWN, type ProviderPackage, type Schema } from "../../../kernel/host.ts";
import { providerContract } from "../../contracts/provider.ts";
import { serve } from "../../support/loopback.ts";
import { driver, installed, scratchFolders, started } from "../../support/providers.ts";
import { describeWith } from "../../support/tools.ts";

describeWith(["providers"], "real providers", () => {
  const scratch = scratchFolders();
  const packages: Record<string, Promise<ProviderPackage>> = {};
  const providerOf = (type: string) => type.slice(0, type.indexOf("_"));
  const open = (type: string) => (packages[providerOf(type)] ??= installed(providerOf(type), scratch()));
  const drive = async (type: string, root = scratch()) => driver(await started(await open(type), root), type);
  const example = (type: string) => ({ type, open: () => open(type) });

  describe("the contract", () => {
    providerContract(test, {
      ...example("random_integer"),
      config: { min: 1, max: 100 },
      replace: { max: 50 },
      invalid: { min: "one" },
      importId: ({ result }) => `${result},1,100`,
    });
    providerContract(test, {
      ...example("local_file"),
      config: { filename: "a.txt", content: "one" },
      replace: { content: "two" },
      invalid: { file_permission: "9999" },
      remove: (_, root) => rm(join(root, "a.txt")),
    });
    providerContract(test, {
      ...example("null_resource"),
      config: { triggers: { a: "1" } },
      replace: { triggers: { a: "2" } },
    });
    providerContract(test, {
      ...example("time_offset"),
      config: { offset_days: 1 },
      update: { offset_days: 2 },
      replace: { triggers: { a: "1" } },
    });
    providerContract(test, {
      ...example("tls_private_key"),
      config: { algorithm: "ED25519" },
      replace: { algorithm: "ECDSA" },
      invalid: { algorithm: "ROT13" },
    });
  });

  test("a seeded integer is unknown in the plan, and the same as Terraform's after it", async () => {
    const integer = await drive("random_integer");
    const config = { min: 20000, max: 29999, seed: "web" };
    expect((await integer.plan(null, config)).after).toEqual({
      ...config,
      keepers: null,
      id: UNKNOWN,
      result: UNKNOWN,
    });
    expect((await integer.change(null, config)).attributes).toMatchObject({ id: "26720", result: 26720 });
  });

  test("integers past 2^53 keep every digit", async () => {
    const integer = await drive("random_integer");
    const config = { min: parseNumber("9007199254740993"), max: parseNumber("9007199254740993") };
    const made = await integer.upgrade(await integer.change(null, config));
    expect(toJson(made.attributes)).toBe(
      '{"id":"9007199254740993","keepers":null,"max":9007199254740993,"min":9007199254740993,"result":9007199254740993,"seed":null}',
    );
    expect((await integer.plan(made, config)).action).toBe("none");
  });

  test("text survives, with a byte-order mark, and so does a key named __proto__", async () => {
    const resource = await drive("null_resource");
    const config = { triggers: { ["__proto__"]: "kept", constructor: `\ufeff${"жук ".repeat(100)}` } };
    const made = await resource.upgrade(await resource.change(null, config));
    expect(Object.entries(made.attributes.triggers ?? {})).toEqual(Object.entries(config.triggers));
    expect((await resource.plan(made, config)).action).toBe("none");
  });

  test("one key of a map can be ignored while another forces a replacement", async () => {
    const resource = await drive("null_resource");
    const made = await resource.change(null, { triggers: { a: "1", b: "1" } });
    const ignored = [["triggers", "a"]];
    expect((await resource.plan(made, { triggers: { a: "2", b: "1" } }, ignored)).action).toBe("none");
    expect(await resource.plan(made, { triggers: { a: "2", b: "2" } }, ignored)).toMatchObject({
      action: "replace",
      after: { id: UNKNOWN, triggers: { a: "2", b: "2" } },
      forcesReplacement: [["triggers"]],
    });
  });

  test("a certificate with a block plans nothing once made, and is replaced when due", async () => {
    const tls = await started(await open("tls_private_key"), scratch());
    const key = await driver(tls, "tls_private_key").change(null, { algorithm: "ED25519" });
    const certificate = driver(tls, "tls_self_signed_cert");
    const config = {
      private_key_pem: key.attributes.private_key_pem ?? null,
      validity_period_hours: 2,
      allowed_uses: ["server_auth"],
      subject: [{ common_name: "example.test" }],
    };
    expect((await certificate.plan(await certificate.change(null, config), config)).action).toBe("none");

    const due = { ...config, early_renewal_hours: 3 };
    expect((await certificate.plan(await certificate.change(null, due), due)).action).toBe("replace");
  });

  test("each type that touches nothing remote says so, and says if it is more than its record", async () => {
    const all = await Promise.all(["local_", "null_", "random_", "time_", "tls_"].map(open));
    const typesWhere = (holds: (schema: Schema) => unknown) =>
      all.flatMap(({ schemas }) =>
        schemas.types("resource").filter((type) => holds(schemas.schema("resource", type) as Schema)),
      );
    const expiring = ["time_rotating", "tls_locally_signed_cert", "tls_self_signed_cert"];
    expect(typesWhere((schema) => !schema.isRepeatable || !schema.hasNoSideEffects)).toEqual([]);
    expect(typesWhere((schema) => schema.changesWithClock)).toEqual(expiring);
    expect(typesWhere((schema) => !schema.isRecordOnly)).toEqual([
      "local_file",
      "local_sensitive_file",
      ...expiring,
    ]);
    expect(all[0]?.schemas.schema("data", "local_file")).not.toHaveProperty("isRepeatable");
  });

  test("a provider's errors and warnings carry their attribute", async () => {
    const random = await started(await open("random_string"), scratch());
    const warnings: unknown[] = [];
    const config = { length: 0, number: true };
    const errors = await random.validate({
      type: "random_string",
      mode: "resource",
      config,
      warn: (warning) => warnings.push(warning),
    });
    expect(errors[0]).toMatchObject({ path: ["length"], detail: expect.stringContaining("at least 1") });
    expect(warnings).toMatchObject([{ summary: "Attribute Deprecated", path: ["number"] }]);
  });

  test("a create that fails gives the provider's error and no object", async () => {
    const integer = await drive("random_integer");
    expect(await integer.attempt(null, { min: 5, max: 1 })).toMatchObject({
      object: null,
      errors: [{ detail: expect.stringContaining("minimum") }],
    });
  });

  describe("upgrades", () => {
    const counts = { length: 4, min_lower: 0, min_numeric: 0, min_special: 0, min_upper: 0 };
    const old = {
      ...counts,
      id: "abcd",
      result: "abcd",
      lower: true,
      upper: true,
      special: true,
      number: false,
    };

    test("an old schema version is brought forward", async () => {
      const string = await drive("random_string");
      expect(await string.upgrade({ attributes: old, schemaVersion: 1 })).toMatchObject({
        schemaVersion: 2,
        attributes: { result: "abcd", numeric: false },
      });
    });

    test("an attribute that the provider has dropped is dropped", async () => {
      const resource = await drive("null_resource");
      const { attributes } = await resource.upgrade({
        attributes: { id: "1", gone: true },
        schemaVersion: 0,
      });
      expect(attributes).toEqual({ id: "1", triggers: null });
    });

    test("a newer schema version is refused", async () => {
      const string = await drive("random_string");
      await expect(string.upgrade({ attributes: old, schemaVersion: 9 })).rejects.toThrow(
        /this random_string was recorded by a provider newer than hashicorp\/random \d/,
      );
    });
  });

  test("a provider works in the root, for resources and data sources alike", async () => {
    const root = scratch();
    const file = await drive("local_file", root);
    await file.change(null, { filename: "a.txt", content: "hello" });
    expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("hello");
    expect(await file.query({ filename: "a.txt" })).toMatchObject({ content: "hello" });
    await expect(file.query({ filename: "b.txt" })).rejects.toMatchObject({
      failure: "failed",
      diagnostics: [{ detail: expect.stringContaining("b.txt") }],
    });
  });

  describe("protocol 6", () => {
    test("helm renders a local chart", async () => {
      const root = scratch();
      mkdirSync(join(root, "chart/templates"), { recursive: true });
      writeFileSync(join(root, "chart/Chart.yaml"), "apiVersion: v2\nname: demo\nversion: 0.1.0\n");
      writeFileSync(
        join(root, "chart/templates/map.yaml"),
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-{{ .Values.colour }}\n",
      );
      const cluster = await serve((_, response) => response.writeHead(404).end());
      onTestFinished(cluster.stop);
      const settings = { kubernetes: { host: cluster.endpoint }, repository_cache: root };
      const template = driver(await started(await open("helm_template"), root, settings), "helm_template");
      const { manifest } = await template.query({
        name: "web",
        chart: "./chart",
        set: [{ name: "colour", value: "blue" }],
      });
      expect(manifest).toContain("name: web-blue");
    });

    test("nested and write-only attributes are in the schema", async () => {
      const { attributes } = (await open("helm_release")).schemas.schema("resource", "helm_release") ?? {};
      expect(attributes?.set_wo).toMatchObject({
        writeOnly: true,
        type: { kind: "nested", nesting: "list", attributes: { name: { type: "string", required: true } } },
      });
    });
  });
});

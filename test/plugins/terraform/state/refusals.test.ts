import { readdirSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { block, Estate, stateOf, trigger } from "./support.ts";

const one = (more: object, instances: object[] = [trigger("1")]) =>
  stateOf([block("null_resource.a", instances, more)]);
const old = (resources: object) => JSON.stringify({ version: 3, modules: [{ path: ["root"], resources }] });

test.each<[string, string | Uint8Array]>([
  ["is empty", ""],
  ["is cut short, or is not JSON", '{"version": 4, "password": hunter2hunter2'],
  ["is not a Terraform state", "[]"],
  ["has format 1", '{"version": 1, "modules": []}'],
  ['"path" of module 1', '{"version": 3, "modules": [{}]}'],
  ['"id" of null_resource.a', old({ "null_resource.a": { primary: {} } })],
  ['"a" of the root module', old({ a: {} })],
  ["has format 5", '{"version": 5}'],
  ["is encrypted", '{"serial": 1, "encrypted_data": "AAAA", "encryption_version": "v0"}'],
  ['is the output of "show -json"', '{"format_version": "1.0", "values": {}}'],
  [
    "holds the settings of a backend",
    '{"version": 3, "backend": {"type": "s3"}, "modules": [{"resources": {}}]}',
  ],
  ["is in UTF-16", Buffer.from(`\ufeff${one({})}`, "utf16le")],
  ["is not text in UTF-8", Buffer.from("PK\x03\x04\xff", "latin1")],
  [
    "is nested more than 200 levels deep",
    `{"version": 4, "x": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`,
  ],
  ["holds no resource and no output", stateOf([])],
  ['"mode" of resource 1', one({ mode: "other" })],
  ['"name" of resource 1', one({ name: 'a": 1' })],
  ['"module" of null_resource.a', one({ module: "module.a[" })],
  ['"provider" of null_resource.a', one({ provider: 'provider["a/../../b"]' })],
  ['"index_key" of null_resource.a', one({}, [trigger("1", null, { index_key: -1 })])],
  ['"attributes" of null_resource.a', one({}, [{}])],
  ['"attributes_flat" of null_resource.a', one({}, [{ attributes_flat: { id: 1 } }])],
  ["is nested more than 200 levels", one({}, [{ attributes_flat: { ["a.".repeat(100_000)]: "1" } }])],
  ['"skip_destroy" of null_resource.a', one({}, [trigger("1", null, { skip_destroy: "yes" })])],
  ["holds null_resource.a twice", one({}, [trigger("1"), trigger("2")])],
  [
    "different kinds of key",
    one({}, [trigger("1", null, { index_key: 0 }), trigger("2", null, { index_key: "x" })]),
  ],
])("a file that %s is refused, and nothing is written", async (cause, content) => {
  const root = new Estate();
  const error = await root.import(content).catch((thrown) => thrown);
  expect(error.message).toContain(cause);
  expect(error.diagnostics[0].next).toBeTruthy();
  expect(JSON.stringify(error.diagnostics)).not.toContain("hunter2");
  expect(readdirSync(root.dir)).toEqual(["in.tfstate"]);
});

test("a file that is missing or too large is refused", async () => {
  const root = new Estate();
  await expect(root.import()).rejects.toThrow("in.tfstate cannot be read");
  root.write("in.tfstate", "");
  truncateSync(root.path("in.tfstate"), 257 * 2 ** 20);
  await expect(root.import()).rejects.toThrow("is larger than 256 MiB");
});

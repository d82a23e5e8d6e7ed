import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listClaims, parseNumber, unlock, type Store } from "../../../../kernel/host.ts";
import { typeOf } from "../../../../plugins/terraform/state/values.ts";
import { MemoryStore } from "../../../support/memory-store.ts";
import { describeWith, projectRoot } from "../../../support/tools.ts";
import { block, Estate, providerOf, stateOf, trigger } from "./support.ts";

const BUILT_IN = { provider: 'provider["terraform.io/builtin/terraform"]' };
const needs = (...dependencies: string[]) => ({ dependencies });
const marked = (attribute: string) => ({ sensitive_attributes: [[{ type: "get_attr", value: attribute }]] });

function note(id: string, value: unknown, more = {}) {
  const input = value === null ? null : { value, type: typeOf(value as null) };
  return { attributes: { id, input, output: input, triggers_replace: null }, ...more };
}
const notes = (name: string, instances: object[], more = {}) =>
  block(`terraform_data.${name}`, instances, { ...BUILT_IN, ...more });

describeWith(["providers", "cue"], "import-tfstate", () => {
  test("gaps, tainted and deposed objects, private data, old schemas and keyed providers go in and come out", async () => {
    const root = new Estate();
    const old = {
      id: "none",
      keepers: null,
      length: 12,
      lower: true,
      min_lower: 0,
      min_numeric: 0,
      min_special: 0,
      min_upper: 0,
      number: true,
      override_special: null,
      result: "aB3$aB3$aB3$",
      special: true,
      upper: true,
    };
    const keyed = providerOf("null", '.by_zone["a"]');
    const gaps = [
      trigger("10", null, { index_key: 0, private: "bnVsbA==" }),
      trigger("12", null, { index_key: 2, status: "tainted" }),
    ];
    const report = await root.import(
      `\ufeff${stateOf([
        block("null_resource.gaps", gaps),
        block("null_resource.half", [trigger("21"), trigger("20", null, { deposed: "0000aaaa" })]),
        block("null_resource.left", [trigger("30", null, { deposed: "0000bbbb" })], {
          module: "module.m[3]",
        }),
        block("null_resource.zone", [trigger("40", null, { index_key: "a", provider: keyed })], {
          provider: undefined,
        }),
        block("random_password.old", [{ schema_version: 0, attributes: old }]),
      ])}`,
    );
    expect(report).toMatchObject({
      tainted: ['null_resource.gaps."2"', 'module.m."3".null_resource.left'],
      deposed: ["null_resource.half"],
    });
    expect(root.spec()).toContain("$random.#Resource.random_password & { length: 12 }");
    expect(root.spec()).toContain("zone: a: $null_by_zone_a.#Resource");
    expect((await root.changes()).sort()).toEqual([
      "delete null_resource.half",
      'replace module.m."3".null_resource.left',
      'replace null_resource.gaps."2"',
    ]);

    // This upgrade draws a new bcrypt_hash each time, which must not pass for another object.
    rmSync(root.path("imported.cue"));
    await root.import();

    const { resources } = await root.export();
    const exported = (name: string) => resources.find((each: { name: string }) => each.name === name);
    expect(exported("gaps")).toMatchObject({ provider: providerOf("null"), instances: gaps });
    expect(exported("half").instances).toMatchObject([
      trigger("21"),
      trigger("20", null, { deposed: expect.stringMatching(/^[\da-f]{8}$/) }),
    ]);
    expect(exported("zone").instances).toMatchObject([{ provider: keyed }]);
    expect(exported("old").instances).toMatchObject([
      { schema_version: 3, attributes: { result: old.result, numeric: true } },
    ]);

    await root.applyAll();
    expect(await root.changes()).toEqual([]);
  });

  test("a provider's objection names the resource, and leaves no spec", async () => {
    const root = new Estate();
    await expect(
      root.import(stateOf([block("null_resource.a", [trigger("1", null, { schema_version: 9 })])])),
    ).rejects.toThrow(/null_resource\.a: .* newer/);
    await expect(root.import(stateOf([block("null_thing.a", [trigger("1")])]))).rejects.toThrow(
      "has no type null_thing",
    );
    expect(root.exists("imported.cue")).toBe(false);
  });

  test("references are made where ids match, and neither by chance nor in a circle", async () => {
    const root = new Estate();
    await root.import(
      stateOf([
        notes("net", [note("net-0123456789", null)]),
        notes("short", [note("42", null)]),
        notes("word", [note("production", null)]),
        notes(
          "twins",
          [0, 1].map((i) => note("twin-0123456789", null, { index_key: i })),
        ),
        notes("unlisted", [
          note("u", ["net-0123456789", "net-01234567890", "production", "twin-0123456789"]),
        ]),
        notes("listed", [
          note(
            "l",
            ["42", "production", "in production"],
            needs("terraform_data.short", "terraform_data.word"),
          ),
        ]),
        notes("hen", [note("hen-0123456789", "egg-0123456789", needs("terraform_data.egg"))]),
        notes("egg", [note("egg-0123456789", "hen-0123456789")]),
        notes("last", [note("z", null, needs("terraform_data.egg", "terraform_data.hen", "data.x.y"))]),
      ]),
    );
    for (const part of [
      'terraform_data.net.id, "net-01234567890", "production", "twin-0123456789"',
      'input: [ terraform_data.short.id, terraform_data.word.id, "in \\(terraform_data.word.id)", ] }',
      "hen: $std.#Resource.std_value & { input: terraform_data.egg.id }",
      'egg: $std.#Resource.std_value & { input: "hen-0123456789" }',
      "last: $std.#Resource.std_value & { $depends_on: [terraform_data.hen] }",
    ])
      expect(root.spec()).toContain(part);
    expect(await root.changes()).toEqual([]);
  });

  test("no secret is written: not a copy, a number, the keys of a map or a data source's", async () => {
    const root = new Estate();
    const report = await root.import(
      stateOf(
        [
          notes("pin", [note("a", 73914, marked("input"))]),
          notes("map", [note("b", { hiddenKey: "abc" }, marked("input"))]),
          notes("copy", [note("c", { url: "db://me:from-the-vault@host", plain: "shown" })]),
          notes("doomed", [note("d", "tainted-secret", { ...marked("input"), status: "tainted" })]),
          block("vault_secret.s", [{ attributes: { value: "from-the-vault" }, ...marked("value") }], {
            mode: "data",
          }),
        ],
        { url: { value: "x://from-the-vault/y", type: "string" } },
      ),
    );
    expect(root.spec()).not.toMatch(/73914|hiddenKey|abc|from-the-vault|tainted-secret/);
    expect(root.spec()).toContain('plain: "shown"');
    expect(report).toMatchObject({
      outputs_left_out: ["url"],
      secrets: ["blank", "blank", "blank", "required"].map((treatment) => ({ treatment })),
    });
    await root.expectFormatted();

    await expect(root.changes()).rejects.toThrow("TERRAFORM_DATA_DOOMED_INPUT is not set");
    root.env.TERRAFORM_DATA_DOOMED_INPUT = "tainted-secret";
    expect(await root.changes()).toEqual(["replace terraform_data.doomed"]);
    await root.applyAll();
    expect(await root.ok("state", "show", "terraform_data.pin")).not.toContain("73914");
  });

  test("outputs that read a secret, or what is one elsewhere, plan no change and go with a destroy", async () => {
    const root = new Estate();
    const output = (value: unknown, sensitive = false) => ({ value, sensitive });
    const text = { id: "hmnop", result: "hmnop", length: 5, lower: true, upper: true, special: true };
    const minimums = { min_lower: 0, min_numeric: 0, min_special: 0, min_upper: 0 };
    const attributes = { ...text, ...minimums, number: false, numeric: false };
    const report = await root.import(
      stateOf(
        [
          notes("key", [note("key-0123456789", null)]),
          notes("pin", [note("a", "pin-42", marked("input"))]),
          notes("user", [note("b", ["is key-0123456789", "xkey-0123456789"])]),
          notes("whole", [note("c", "hush key-0123456789", marked("input"))]),
          notes("copy", [note("d", "say hush key-0123456789")]),
          block("random_string.s", [{ schema_version: 2, attributes }]),
        ],
        {
          hidden: output("key-0123456789", true),
          open: output({ url: "https://host/key-0123456789" }),
          pins: output({ 9: "pin-42", 10: "pin-42" }),
          lost: output("held by nothing", true),
        },
      ),
    );
    expect(report?.outputs_left_out).toEqual(["lost"]);
    expect(root.spec()).toContain('"is \\(terraform_data.key.id)"');
    expect(root.spec()).not.toMatch(/0123456789|pin-42|hush|number:/);
    expect(await root.changes()).toEqual([]);

    await root.ok("destroy", "--auto-approve");
    expect((await root.export()).outputs).toEqual({});
  });

  test("any keys, names and values come back as they went, from a spec that cue fmt leaves alone", async () => {
    const awkward = [
      "__proto__",
      "$x",
      "_$x",
      "",
      "null",
      "for",
      "pravo",
      "module",
      "terraform_data",
      "std",
      "#a",
      "_a",
      '"""',
      "\\(a)",
      "a\n\n\tb\n",
      "a \nb",
      "\r\n",
      "\u2028\u202e\0",
      "${a}%{b}",
      "日本語",
      '"#',
      'a"b\\',
      "😀",
    ];
    const text = fc.oneof(
      fc.constantFrom(...awkward),
      fc.array(fc.constantFrom(...awkward), { maxLength: 3 }).map((parts) => parts.join("")),
    );
    const numbers = fc.constantFrom(
      0,
      -1.5,
      1e-7,
      ...["123456789012345678901234567890", "0.1234567890123456789012", "1e400"].map(parseNumber),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(text, numbers, fc.boolean(), fc.constant(null)),
        fc.array(tie("value"), { maxLength: 4 }),
        fc.array(fc.tuple(text, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
      ),
    }));
    const values = fc.sample(value, { seed: 10, numRuns: 150 });
    const resources = [
      notes(
        "keys",
        awkward.map((key) => note("id", key, { index_key: key })),
      ),
      notes(
        "values",
        values.map((each, i) => note("id", [each, "source-0123456789"], { index_key: i })),
      ),
      notes("source", [note("source-0123456789", null)], {
        module: 'module.module["$${a}\\n\\u0000"].module._b[0]',
      }),
    ];
    const outputs = Object.fromEntries(
      ["std", "pravo", "module", "len", "for", "a-b", "_a", "terraform_data"].map((name) => [
        name,
        { value: "source-0123456789", type: "string" },
      ]),
    );
    const root = new Estate();
    const state = stateOf(resources, outputs);
    await root.import(state);
    await root.expectFormatted();
    expect(await root.changes()).toEqual([]);

    const flat = (file: {
      resources: { module?: string; name: string; instances: { index_key?: string; attributes: object }[] }[];
    }) =>
      new Map(
        file.resources.flatMap(({ module, name, instances }) =>
          instances.map(({ index_key: key, attributes }) => [
            `${module} ${name} ${key}`,
            JSON.stringify(attributes),
          ]),
        ),
      );
    const exported = await root.export();
    expect(flat(exported)).toEqual(flat(JSON.parse(state)));
    expect(exported.outputs).toEqual(outputs);
    expect(root.read("out.tfstate")).toContain("123456789012345678901234567890");
  });

  test("in a root of its own package, it uses the providers there and overwrites nothing", async () => {
    const root = new Estate({
      "main.cue": `// package other\npackage shop\nimport "pravo.dev/providers/pravo/std"\n$settings: state: path: "kept"\n$tools: std.#Provider\nregion: "eu"\nown: $tools.#Resource.std_random & {bytes: 4}`,
    });
    await root.ok("init");
    await root.applyAll();
    const state = stateOf([notes("a", [note("a", 1)])], { region: { value: "us", type: "string" } });
    await root.import(state);
    expect(root.spec()).toMatch(/package shop .* a: \$tools\.#Resource.* region_2: pravo/);
    expect(await root.changes()).toEqual([]);
    expect(await root.import(state)).toBeUndefined();

    const spec = root.read("imported.cue");
    const other = (name: string) =>
      stateOf([notes(name, [note("other", 2)])]).replace("lineage-1", "lineage-2");
    await expect(root.import(other("b"))).rejects.toThrow("imported.cue exists");
    renameSync(root.path("imported.cue"), root.path("first.txt"));
    await expect(root.import(other("a"))).rejects.toThrow("already holds something else at terraform_data.a");
    renameSync(root.path("first.txt"), root.path("first.cue"));
    await expect(root.import(state)).rejects.toThrow("already has terraform_data.a");
    await root.import(other("b"));
    expect(root.read("first.cue")).toBe(spec);
    expect(await root.changes()).toEqual([]);

    expect(await root.export()).toMatchObject({ lineage: "lineage-1", outputs: { region: { value: "us" } } });
    expect(root.warnings).toEqual(["Terraform has no provider for these, so they are left out: own"]);
  });

  test("cut short at any write, it lets no plan through, and finishes when run again", async () => {
    const state = stateOf([notes("a", [note("a-0123456789", 1)]), notes("b", [note("b", "a-0123456789")])], {
      x: { value: 1, type: "number" },
    });
    let cuts = 0;
    for (let isDone = false; !isDone; cuts++) {
      const root = new Estate({
        "main.cue": 'package main\n$settings: {state: backend: "failing", lease: "1h"}',
      });
      const memory: Store = new MemoryStore();
      let left = cuts;
      const put: Store["put"] = (...args) =>
        left-- > 0 ? memory.put(...args) : Promise.reject(new Error("cut"));
      const store = Object.assign(
        Object.create(null),
        ...(["get", "list", "delete"] as const).map((name) => ({ [name]: memory[name].bind(memory) })),
        { put, location: "memory" },
      );
      root.plugins.push({
        name: "failing",
        apiVersion: 1,
        apply: ({ stores }) => stores.register({ name: "failing", open: () => Promise.resolve(store) }),
      });

      isDone = await root.import(state).then(
        () => left >= 0,
        () => false,
      );
      left = Infinity;
      if (root.exists("imported.cue") && !root.spec().includes("std_value"))
        await expect(root.changes()).rejects.toThrow("an import has not finished");
      else if (!root.exists("imported.cue")) expect(await root.addresses()).toEqual([]);
      await root.in(async (workspace) => {
        for (const { id } of await listClaims(workspace)) await unlock(workspace, id);
      });
      await root.import();
      expect(await root.changes()).toEqual([]);
      expect(await root.addresses()).toHaveLength(2);
    }
    expect(cuts).toBeGreaterThan(8);
  });

  test("a deleted spec is written again, and the first stored notes still open", async () => {
    const root = new Estate();
    await root.import(stateOf([notes("a", [note("a", 1)])]));
    const spec = root.spec();
    rmSync(root.path("imported.cue"));
    await root.import();
    expect(root.spec()).toBe(spec);

    root.write(
      "pravo.state/plugins/tfstate/imported.json",
      readFileSync(join(projectRoot, "test/fixtures/tfstate/imported-v1.json")),
    );
    expect(await root.export()).toMatchObject({
      lineage: "first",
      outputs: { header: { value: "Bearer x", sensitive: true } },
    });
  });

  test("in a sealed state, only an admin may import", async () => {
    const root = new Estate({
      "main.cue": "package main",
      "in.tfstate": stateOf([notes("a", [note("a", 1)])]),
    });
    const as = (name: string) => void (root.env.PRAVO_CONFIG_DIR = root.path(`.${name}`));
    for (const name of ["ann", "bob"]) {
      as(name);
      await root.ok("id", "new", "--name", name, "--no-passphrase");
    }
    const key = (await root.ok("id", "show")).trim();
    as("ann");
    await root.ok("seal", "init");
    await root.ok("seal", "add", "bob", key, "--role", "writer");

    as("bob");
    expect(await root.exits(5, "state", "import-tfstate", "in.tfstate")).toContain(
      "only an admin may import",
    );
    expect(root.exists("imported.cue")).toBe(false);
    as("ann");
    await root.ok("state", "import-tfstate", "in.tfstate");
    expect(await root.ok("state", "export-tfstate", "out.tfstate")).toContain("Exported 1 resource");
  });
});

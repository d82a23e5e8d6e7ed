import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseNumber, UNKNOWN, type ProviderPackage } from "../../../kernel/host.ts";
import { stdProvider } from "../../../plugins/provider-std/index.ts";
import { providerContract } from "../../contracts/provider.ts";
import { driver, registeredBy, scratchFolders, started } from "../../support/providers.ts";

const scratch = scratchFolders();
const open = async () => registeredBy<ProviderPackage>(stdProvider);
const drive = async (type: string, root = scratch()) => driver(await started(await open(), root), type);

describe("the contract", () => {
  providerContract(test, {
    open,
    type: "std_file",
    config: { path: "a.txt", content: "one" },
    update: { content: "two" },
    replace: { path: "b.txt" },
    invalid: { path: "" },
    remove: (_, root) => rm(join(root, "a.txt")),
  });
  providerContract(test, {
    open,
    type: "std_random",
    config: { bytes: 4 },
    replace: { bytes: 8 },
    invalid: { bytes: 0 },
  });
  providerContract(test, {
    open,
    type: "std_value",
    config: { input: { id: parseNumber("9007199254740993") } },
    update: { input: ["other"] },
  });
});

test.each([
  ["std_file", undefined],
  ["std_random", true],
  ["std_value", true],
])("%s says how it behaves", async (type, isRecordOnly) => {
  const schema = (await open()).schemas.schema("resource", type);
  expect(schema).toMatchObject({ isRepeatable: true, hasNoSideEffects: true });
  expect(schema?.isRecordOnly).toBe(isRecordOnly);
});

describe("std_file", () => {
  test.runIf(existsSync("/dev/full"))(
    "a write that fails half-way is not passed off as a refusal",
    async () => {
      const root = scratch();
      symlinkSync("/dev/full", join(root, "a.txt"));
      const file = await drive("std_file", root);
      await expect(file.attempt(null, { path: "a.txt", content: "one" })).rejects.toThrow("ENOSPC");
    },
  );

  test("creates folders, sees an edit, and removes the file", async () => {
    const root = scratch();
    const file = await drive("std_file", root);
    const target = join(root, "deep/er/a.txt");
    const config = { path: "deep/er/a.txt", content: "\ufeffпривет\r\n" };

    const made = await file.change(null, config);
    expect(readFileSync(target, "utf8")).toBe(config.content);
    expect(await file.read(made)).toEqual(made);

    writeFileSync(target, "edited");
    const edited = await file.read(made);
    expect(edited?.attributes.content).toBe("edited");
    expect((await file.plan(edited, config)).action).toBe("update");

    await file.change(edited, null);
    expect(existsSync(target)).toBe(false);
  });

  test("reports a file that cannot be written as an error, with nothing made", async () => {
    const root = scratch();
    mkdirSync(join(root, "taken"));
    const file = await drive("std_file", root);
    expect(await file.attempt(null, { path: "taken", content: "" })).toEqual({
      object: null,
      errors: [{ summary: expect.stringContaining("EISDIR") }],
    });
  });
});

describe("std_random", () => {
  test("gives two digits for each byte", async () => {
    const random = await drive("std_random");
    expect((await random.change(null, { bytes: 3 })).attributes.hex).toMatch(/^[0-9a-f]{6}$/);
  });

  test.each([1025, 1.5, -1, "4"])("refuses %j bytes", async (bytes) => {
    const random = await drive("std_random");
    expect(await random.validate({ bytes })).toEqual([
      { summary: "expected a whole number from 1 to 1024", path: ["bytes"] },
    ]);
  });
});

describe("std_value", () => {
  test("a new input makes the output unknown and keeps the id", async () => {
    const value = await drive("std_value");
    const made = await value.change(null, { input: 1 });
    const { id } = made.attributes;
    expect((await value.plan(made, { input: 2 })).after).toEqual({ input: 2, output: UNKNOWN, id });
    expect((await value.change(made, { input: 2 })).attributes).toEqual({ input: 2, output: 2, id });
  });

  test("an ignored key may be changed, added or removed", async () => {
    const value = await drive("std_value");
    const made = await value.change(null, { input: { a: 1, b: 1 } });
    const ignored = ["a", "b", "c"].map((key) => ["input", key]);
    expect((await value.plan(made, { input: { a: 2, c: 1 } }, ignored)).action).toBe("none");
    expect((await value.plan(made, { input: { d: 1 } }, ignored)).after?.input).toEqual({ a: 1, b: 1, d: 1 });
  });
});

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { KEY_BYTES, type Attributes, type KeyHolder, type SeedOwner } from "../../kernel/index.ts";
import type { TestFunction } from "./store.ts";

interface Options {
  /** What a user would give as `--holder-key`. */
  readonly key?: string;
  /** False for a holder that has no way to tie a seed to its owner. */
  readonly bindsOwner?: boolean;
}

const OWNER: SeedOwner = { name: "Zoë", fingerprint: "0".repeat(64), origin: "identity.json" };

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");

/** Defines the tests that every key holder passes. They check behaviour, and cannot judge how well a key is kept. */
export function keyHolderContract(
  test: TestFunction,
  holder: KeyHolder,
  { key, bindsOwner = true }: Options = {},
): void {
  /** As it comes back from the file. */
  const locked = async (seed: Uint8Array) =>
    JSON.parse(JSON.stringify(await holder.lock(seed, OWNER, key))) as Attributes;

  test("a key holder gives each seed back, wherever its file has moved", async () => {
    const seeds = [new Uint8Array(KEY_BYTES), randomBytes(KEY_BYTES)];
    const expected = seeds.map(hex);
    const files = [];
    for (const seed of seeds) files.push(await locked(seed));
    const opened = files.map((file) => holder.unlock(file, { ...OWNER, origin: "elsewhere.json" }));
    assert.deepEqual((await Promise.all(opened)).map(hex), expected);
    assert.deepEqual(seeds.map(hex), expected, "lock changed its argument");
  });

  test("a key holder keeps a JSON object that does not show the seed", async () => {
    const seed = randomBytes(KEY_BYTES);
    const text = JSON.stringify(await locked(seed));
    assert.ok(text.startsWith("{"), "lock gave no object");
    const encodings = (["hex", "base64", "base64url"] as const).map((as) => seed.toString(as).slice(0, -2));
    for (const shown of [...encodings, seed.join()])
      assert.ok(!text.includes(shown), "the seed is in the file");
  });

  test("a key holder refuses what it did not make", async () => {
    await assert.rejects(async () => holder.unlock({}, OWNER));
  });

  if (!bindsOwner) return;
  test("a key holder refuses a seed to another identity", async () => {
    const file = await locked(randomBytes(KEY_BYTES));
    for (const other of [{ name: "mallory" }, { fingerprint: "1".repeat(64) }])
      await assert.rejects(async () => holder.unlock(file, { ...OWNER, ...other }));
  });
}

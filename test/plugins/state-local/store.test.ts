import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { VersionConflict } from "../../../kernel/host.ts";
import { storeContract } from "../../contracts/index.ts";
import { bytes, textOf } from "../../support/backend.ts";
import { newRoot, openLocal } from "./support.ts";

describe("the Store contract", () => storeContract(test, () => openLocal()));

describe("the folder", () => {
  test("holds each body as a plain file, for its owner only, and ignores itself in git", async () => {
    const root = newRoot();
    await (await openLocal(root)).put("resources/port.json", bytes("{}\n"), "absent");
    const paths = fs.readdirSync(root, { recursive: true, encoding: "utf8" });
    const modes = paths.map((path) => [path, fs.statSync(join(root, path)).mode & 0o777]);
    expect(Object.fromEntries(modes)).toEqual({
      "pravo.state": 0o700,
      "pravo.state/.gitignore": 0o600,
      "pravo.state/.staging": 0o700,
      "pravo.state/resources": 0o700,
      "pravo.state/resources/port.json": 0o600,
    });
    expect(fs.readFileSync(join(root, "pravo.state/resources/port.json"), "utf8")).toBe("{}\n");
    expect(fs.readFileSync(join(root, "pravo.state/.gitignore"), "utf8")).toBe("*\n");
  });

  test("is not made by calls that change nothing", async () => {
    const root = newRoot();
    const store = await openLocal(root);
    const version = await (await openLocal()).put("a/k", bytes("elsewhere"), "absent");
    await store.get("a/k");
    await store.list("");
    await store.delete("a/k", version);
    await expect(store.put("a/k", bytes("x"), version)).rejects.toThrow(VersionConflict);
    expect(fs.readdirSync(root)).toEqual([]);
  });

  test.each(["deep/er/state", "../beside"])("may be %s", async (path) => {
    const root = join(newRoot(), "beside-it");
    fs.mkdirSync(root);
    await (await openLocal(root, { path })).put("k", bytes("x"), "absent");
    expect(fs.readFileSync(join(root, path, "k"), "utf8")).toBe("x");
  });

  test.each(["", ".", "..", "/", "sub/..", "link"])("may not be %j, which holds the spec", async (path) => {
    const root = newRoot();
    fs.symlinkSync(root, join(root, "link"));
    await expect(openLocal(root, { path })).rejects.toMatchObject({
      failure: "invalid-spec",
      message: `$settings.state.path is "${path}", a folder that holds the spec itself`,
    });
  });

  test("may hold dot-files, which are not objects, and a .gitignore of the user's", async () => {
    const store = await openLocal();
    fs.mkdirSync(join(store.location, "a"), { recursive: true });
    fs.writeFileSync(join(store.location, "a/.DS_Store"), "x");
    fs.writeFileSync(join(store.location, ".gitignore"), "cache/\n");
    await store.put("a/k", bytes("x"), "absent");
    expect((await store.list("")).map(({ key }) => key)).toEqual(["a/k"]);
    expect(fs.readFileSync(join(store.location, ".gitignore"), "utf8")).toBe("cache/\n");
  });

  test.each(["cache", "."])("is made again after %s in it is removed during a run", async (removed) => {
    const store = await openLocal();
    await store.put("cache/index", bytes("one"), "absent");
    fs.rmSync(join(store.location, removed), { recursive: true });
    await store.put("cache/index", bytes("two"), "absent");
    expect(await textOf(store, "cache/index")).toBe("two");
    expect(fs.existsSync(join(store.location, ".gitignore"))).toBe(true);
  });

  test("is not taken for empty when a file is in its place", async () => {
    const store = await openLocal();
    fs.writeFileSync(store.location, "{}");
    for (const call of [
      () => store.get("k"),
      () => store.list(""),
      () => store.put("k", bytes(""), "absent"),
    ]) {
      await expect(call()).rejects.toThrow("a file is where a folder should be");
    }
  });

  test.each(["../x", "a/../../x", "/etc/x", ".gitignore", "a//b", ""])("has no key %j", async (key) => {
    const store = await openLocal();
    await expect(store.get(key)).rejects.toThrow("is not a key");
    await expect(store.list(`${key}/`)).rejects.toThrow("is not a key");
    await expect(store.put(key, bytes("x"), "absent")).rejects.toThrow("is not a key");
  });
});

describe("a version", () => {
  test("changes with an edit by hand that keeps the size and restores the mtime", async () => {
    const store = await openLocal();
    const path = join(store.location, "k");
    await store.put("k", bytes("one"), "absent");
    fs.utimesSync(path, 1000, 1000);
    const [before] = await store.list("");
    const { ctimeMs } = fs.statSync(path);
    while (fs.statSync(path).ctimeMs === ctimeMs) fs.writeFileSync(path, "two");
    fs.utimesSync(path, 1000, 1000);
    expect(await store.list("")).not.toEqual([before]);
  });

  test("means nothing in a copy of the folder, which works as a state of its own", async () => {
    const root = newRoot();
    const store = await openLocal(root);
    const version = await store.put("k", bytes("one"), "absent");
    fs.cpSync(store.location, join(root, "copy"), { recursive: true, preserveTimestamps: true });
    const copy = await openLocal(root, { path: "copy" });
    await expect(copy.put("k", bytes("two"), version)).rejects.toThrow(VersionConflict);
    for (const listed of await copy.list("")) await copy.put("k", bytes("two"), listed.version);
    expect([await textOf(store, "k"), await textOf(copy, "k")]).toEqual(["one", "two"]);
  });
});

import { spawn } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { VersionConflict } from "../../../kernel/host.ts";
import { bytes, textOf } from "../../support/backend.ts";
import { openLocal } from "./support.ts";

const CONFLICT = "VersionConflict: a/k was changed by another writer";

function startWriter(store, options) {
  const script = join(import.meta.dirname, "writer.js");
  const child = spawn(process.execPath, [script, JSON.stringify({ folder: store.location, ...options })], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const nextLine = async () => (await lines.next()).value;
  async function wake() {
    // It may not have stopped yet, so one signal is not enough.
    const waker = setInterval(() => child.kill("SIGCONT"), 5);
    return nextLine().finally(() => clearInterval(waker));
  }
  return { nextLine, wake };
}

const runWriter = (store, options) => startWriter(store, options).nextLine();

async function storeHolding(text) {
  const store = await openLocal();
  return { store, expected: await store.put("a/k", bytes(text), "absent") };
}

const staged = (store) => fs.readdirSync(join(store.location, ".staging"));

const succeeds = (write) =>
  write.then(
    () => true,
    (error) => (error instanceof VersionConflict ? false : Promise.reject(error)),
  );

/** Interrupts a writer before each of its calls in turn, and races it from here. Gives who won each time. */
async function raceAtEveryCall(job, signal, afterwards) {
  const winners = new Set();
  for (let atCall = 0; ; atCall++) {
    const { store, expected } = await storeHolding("old");
    const writer = startWriter(store, { job, expected, interrupt: { atCall, signal } });
    const line = await writer.nextLine();
    if (line === "done") return [...winners];
    expect(line).toBe("interrupted");
    const parentWon = await succeeds(store.put("a/k", bytes("parent"), expected));
    await afterwards({ store, writer, parentWon });
    expect(await textOf(store, "a/k")).toBe(parentWon ? "parent" : { put: "child" }[job]);
    expect(staged(store)).toEqual([]);
    winners.add(parentWon ? "parent" : "child");
  }
}

test("processes that race lose no write", async () => {
  const { store } = await storeHolding("0");
  const racers = Array.from({ length: 4 }, () => runWriter(store, { job: "count", times: 100 }));
  expect(await Promise.all(racers)).toEqual(["done", "done", "done", "done"]);
  expect(await textOf(store, "a/k")).toBe("400");
  expect(staged(store)).toEqual([]);
});

describe.each(["put", "delete"])("a process that, at any step of a %s,", (job) => {
  test("is frozen blocks nobody, and overwrites nothing when it wakes", async () => {
    const winners = await raceAtEveryCall(job, "SIGSTOP", async ({ writer, parentWon }) => {
      expect(await writer.wake()).toBe(parentWon ? CONFLICT : "done");
    });
    expect(winners).toEqual(["parent", "child"]);
  });

  test("is killed blocks nobody, and the next one clears what it left", async () => {
    const winners = await raceAtEveryCall(job, "SIGKILL", async ({ store, writer }) => {
      expect(await writer.nextLine()).toBeUndefined();
      await (await openLocal(dirname(store.location))).put("other", bytes("x"), "absent");
    });
    expect(winners).toEqual(["parent", "child"]);
  });
});

test("on a file system that keeps time in steps of two seconds, each write still gets a later one", async () => {
  const { store } = await storeHolding("0");
  const path = join(store.location, "a/k");
  const before = fs.statSync(path).mtimeMs;
  expect(await runWriter(store, { job: "count", times: 20, coarseClock: true })).toBe("done");
  expect(fs.statSync(path).mtimeMs).toBeGreaterThan(before + 19 * 2000);
});

test("a full disk is named, and the old body stays", async () => {
  const { store, expected } = await storeHolding("old");
  expect(await runWriter(store, { job: "put", expected, fullDisk: true })).toBe(
    `PravoError: cannot write ${store.location}/a/k: the disk is full`,
  );
  expect(await textOf(store, "a/k")).toBe("old");
  expect(staged(store)).toEqual([]);
});

describe("without permission", () => {
  async function restricted(folderMode, fileMode) {
    const { store } = await storeHolding("old");
    const folders = [".staging", "a", "."].map((folder) => join(store.location, folder));
    fs.chmodSync(dirname(store.location), 0o755);
    fs.chmodSync(join(store.location, "a/k"), fileMode);
    const expected = (await store.get("a/k"))?.version;
    for (const folder of folders) fs.chmodSync(folder, folderMode);
    onTestFinished(() => folders.toReversed().forEach((folder) => fs.chmodSync(folder, 0o700)));
    return { folder: store.location, run: (job) => runWriter(store, { job, expected, unprivileged: true }) };
  }

  test("to write, a state can still be read", async () => {
    const { folder, run } = await restricted(0o555, 0o444);
    expect(await Promise.all(["get", "list", "put"].map(run))).toEqual([
      "done",
      "done",
      `PravoError: cannot write ${folder}/a/k: permission denied`,
    ]);
  });

  test("to read, a state is not taken for empty", async () => {
    const { folder, run } = await restricted(0, 0);
    expect(await Promise.all(["get", "list"].map(run))).toEqual([
      `PravoError: cannot read ${folder}/a/k: permission denied`,
      `PravoError: cannot list ${folder}: permission denied`,
    ]);
  });
});

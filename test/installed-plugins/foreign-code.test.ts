import { describe, expect, test, vi } from "vitest";
import * as pravo from "../../index.ts";
import { Overtaken } from "../../kernel/host.ts";
import { storeContract } from "../contracts/index.ts";
import { MemoryStore } from "../support/memory-store.ts";
import { offlineSandbox, ONE_VALUE, packageOf, registering } from "./packages.ts";

function adopted(apply) {
  const kernel = new pravo.Kernel([]);
  kernel.adopt({ name: "acme", apiVersion: 1, apply });
  return kernel;
}

const opened = async (open) =>
  adopted(({ stores }) => stores.register({ name: "vault", open }))
    .stores.find("vault")
    ?.open({}, { root: "." }) ?? expect.unreachable();

test("the values of another copy of pravo pass for ours", async () => {
  vi.resetModules();
  const copy = await import("../../index.ts");
  expect(copy.PravoError).not.toBe(pravo.PravoError);

  expect(copy.UNKNOWN).toBe(pravo.UNKNOWN);
  expect(copy.parseNumber("9007199254740993")).toBeInstanceOf(pravo.ExactNumber);
  expect(new copy.VersionConflict("k")).toBeInstanceOf(pravo.VersionConflict);
  const error = new copy.PravoError("stale", { summary: "moved" });
  expect(error).toBeInstanceOf(pravo.PravoError);

  expect(error).not.toBeInstanceOf(Overtaken);
  expect(error).not.toBeInstanceOf(pravo.VersionConflict);
  for (const value of [{ text: "1" }, "1", null]) expect(value).not.toBeInstanceOf(pravo.ExactNumber);
});

describe("a store from outside", () => {
  storeContract(test, () => opened(() => Object.freeze(new MemoryStore())));

  test("is named when it fails to open, lacks a method or throws", async () => {
    const part = 'the state backend "vault" of the plugin acme';
    await expect(opened(() => Promise.reject(new Error("sealed")))).rejects.toThrow(`${part} failed: sealed`);
    await expect(opened(() => ({ get() {}, put() {} }))).rejects.toThrow(
      `${part} does not implement list, delete`,
    );

    const store = await opened(() =>
      Object.assign(new MemoryStore(), { get: () => Promise.reject("offline") }),
    );
    await expect(store.get("k")).rejects.toMatchObject({
      failure: "failed",
      message: `${part} failed: offline`,
    });
  });
});

test("a provider's plain error names the resource and the plugin, and masks secrets", async () => {
  const provider = `kernel.providers.register({
    source: "acme/dns",
    version: "1.0.0",
    schemas: {
      settings: { version: 0, attributes: {} },
      types: (mode) => (mode === "resource" ? ["dns_zone"] : []),
      schema: () => ({ version: 0, attributes: { key: { type: "string", required: true, sensitive: true } } }),
    },
    start: () => ({
      read() {},
      plan: async ({ config }) => ({ action: "create", after: config, forcesReplacement: [] }),
      async apply({ config }) { throw new Error("bad key " + config.key); },
    }),
  });`;
  const spec = ONE_VALUE.replace(
    "$std:",
    'import "pravo.dev/providers/acme/dns"\n$dns: dns.#Provider\n$std:',
  );
  const box = offlineSandbox({
    "main.cue": `${spec}zone: $dns.#Resource.dns_zone & {key: "a-long-secret"}\n`,
    ...packageOf("acme-dns", registering("acme", provider)),
  });
  await box.ok("plugins", "link", "acme-dns");
  await box.ok("init");

  const { code, stderr } = await box.run("apply", "--auto-approve");
  expect(code).toBe(1);
  expect(stderr).toContain(
    "zone: the provider acme/dns of the plugin acme failed: bad key (sensitive value)",
  );
  expect(await box.ok("state", "list")).toContain("one\n");
});

test("a language from outside keeps its optional members, and is given back its own spec", async () => {
  const spec = Object.freeze({
    settings() {},
    requirements() {},
    files() {},
    begin() {},
    install: async () => [{ name: "net", source: "git" }],
    divide: () => expect.unreachable("no notes"),
  });
  const offered = {
    name: "toml",
    takesVariables: true,
    detect() {},
    isSpecFile() {},
    spell() {},
    spellSetting: (path) => `[settings] ${path}`,
    addresses: { parse() {}, isUnder() {} },
    open: async () => spec,
    custodyOf: async (given) => ({
      foreign: async () => given === spec,
      requireUncontested() {},
      beforeApply: () => Promise.reject(new Error("locked")),
    }),
  };
  const language = adopted(({ languages }) => languages.register(offered)).languages.find("toml");
  const opened = await language.open({});
  const custody = await language.custodyOf(opened);

  expect([language.takesVariables, language.spellSetting("lease")]).toEqual([true, "[settings] lease"]);
  expect(await opened.install({})).toEqual([{ name: "net", source: "git" }]);
  expect(await custody.foreign()).toBe(true);
  const part = 'the language "toml" of the plugin acme';
  expect(() => opened.divide()).toThrow(`${part} failed`);
  await expect(custody.beforeApply()).rejects.toThrow(`${part} failed: locked`);
});

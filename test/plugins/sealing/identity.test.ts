import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { nacl } from "../../../plugins/crypto-nacl/suite.ts";
import {
  createIdentity,
  findIdentity,
  formatKey,
  parseKey,
  requireIdentity,
} from "../../../plugins/sealing/identity/index.ts";
import { Sandbox } from "../../support/cli.ts";
import { projectRoot } from "../../support/tools.ts";

const fixture = (name: string) => join(projectRoot, "test/fixtures/identity", name);
const PLAIN = readFileSync(fixture("plain-v1.json"), "utf8");
const LOCKED = readFileSync(fixture("locked-v1.json"), "utf8");
const KEY: string = JSON.parse(PLAIN).keys[0];

const suite = (name: string) => ({ name, load: async () => nacl });
const open = (text: string, env = {}, askPassphrase?: () => Promise<string>) =>
  requireIdentity({ configDir: "none", env: { PRAVO_IDENTITY: text, ...env }, askPassphrase }, "failed");

test("id new writes a private key file once, and id show needs no passphrase", async () => {
  const home = new Sandbox(
    {},
    { PRAVO_CONFIG_DIR: "config", PRAVO_IDENTITY: "", PRAVO_PASSPHRASE: "sesame" },
  );
  const made = await home.json("id", "new", "--name", "alice");
  const text = home.read("config/identity.json");
  expect(statSync(home.path("config/identity.json")).mode & 0o777).toBe(0o600);
  expect(JSON.parse(text).secret).toMatchObject({ kdf: "scrypt", cost: 17 });

  delete home.env.PRAVO_PASSPHRASE;
  expect(await home.ok("id", "show")).toBe(`${made.key}\n`);
  expect(await home.run("id", "new", "--name", "bob", "--no-passphrase")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("a key is never overwritten"),
  });
  expect(home.read("config/identity.json")).toBe(text);
});

test("a new identity needs a sound name, and a passphrase typed twice unless it is declined", async () => {
  const source = { configDir: new Sandbox().dir, env: {} };
  const options = { name: "Zoë", suites: [suite("nacl")], isLocked: true };
  const typing = (...answers: string[]) => ({ ...source, askPassphrase: async () => answers.shift() });

  await expect(createIdentity(source, { ...options, name: "a\nb" })).rejects.toThrow("cannot name");
  await expect(createIdentity(source, options)).rejects.toThrow("needs a passphrase");
  await expect(createIdentity(typing(""), options)).rejects.toThrow("needs a passphrase");
  await expect(createIdentity(typing("one", "two"), options)).rejects.toThrow("differ");
  expect(await findIdentity(source)).toBeUndefined();

  await createIdentity(source, { ...options, isLocked: false });
  expect((await findIdentity(source))?.name).toBe("Zoë");
});

test("the first format opens, as a path or as text however it was saved", async () => {
  const saved = `\ufeff${JSON.stringify(JSON.parse(PLAIN), null, 2).replaceAll("\n", "\r\n")}`;
  for (const given of [fixture("plain-v1.json"), PLAIN, saved, new Sandbox({ saved }).path("saved")]) {
    const { publicKey } = await (await open(given)).keyPair("nacl", nacl);
    expect(formatKey("nacl", publicKey)).toBe(KEY);
  }
});

test("the passphrase is asked for once, in either Unicode form, and a wrong one opens nothing", async () => {
  const ask = vi.fn(async () => "se\u0301same");
  const identity = await open(LOCKED, {}, ask);
  expect(await identity.publicKeys([suite("nacl"), suite("later")])).toBe(JSON.parse(LOCKED).keys[0]);
  expect(ask).not.toHaveBeenCalled();
  await Promise.all([identity.keyPair("nacl", nacl), identity.publicKey(suite("later"))]);
  expect(ask).toHaveBeenCalledOnce();

  for (const [PRAVO_PASSPHRASE, message] of [
    ["sesame", "wrong passphrase"],
    ["", "needs its passphrase"],
  ]) {
    await expect((await open(LOCKED, { PRAVO_PASSPHRASE })).keyPair("nacl", nacl)).rejects.toMatchObject({
      failure: "bad-state",
      message: expect.stringContaining(message),
    });
  }
});

test.each([
  ["cut short", PLAIN.slice(0, -5), "is damaged: it is cut short"],
  ["without its start", PLAIN.slice(1), "cannot read the file that PRAVO_IDENTITY names"],
  ["from a later pravo", PLAIN.replace('"format":1', '"format":3'), "has format 3"],
  ["with a huge cost", LOCKED.replace('"cost":17', '"cost":40'), 'its "secret" is missing or malformed'],
  ["with another's key", PLAIN.replace(KEY, JSON.parse(LOCKED).keys[0]), "does not belong to its secret"],
])("a key file %s is refused, and not quoted", async (_, text, message) => {
  const error = await open(text)
    .then((identity) => identity.keyPair("nacl", nacl))
    .catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(JSON.stringify(error.diagnostics)).not.toContain(JSON.parse(PLAIN).secret);
});

test("one word holds a different key for each suite, and any slip in it is caught", async () => {
  const word = await (await open(PLAIN)).publicKeys([suite("later"), suite("nacl")]);
  expect(formatKey("nacl", parseKey(`${word}\r\n`, "nacl", nacl))).toBe(KEY);
  expect(parseKey(word, "later", nacl).bytes).not.toEqual(parseKey(word, "nacl", nacl).bytes);

  expect(() => parseKey(KEY, "later", nacl)).toThrow("for the crypto suite nacl, and this state uses later");
  expect(() => parseKey(PLAIN, "nacl", nacl)).toThrow(/^that is not a public key$/);
  for (let at = "nacl:".length + 1; at < KEY.length; at++) {
    const mistyped = KEY.slice(0, at) + (KEY[at] === "A" ? "B" : "A") + KEY.slice(at + 1);
    for (const slip of [mistyped, KEY.slice(0, at)])
      expect(() => parseKey(slip, "nacl", nacl)).toThrow("mistyped or cut short");
  }
});

import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Kernel } from "../../kernel/host.ts";
import { nacl } from "../../plugins/crypto-nacl/suite.ts";
import { awsKmsKeys } from "../../plugins/key-aws-kms/index.ts";
import { createIdentity, findIdentity, formatKey } from "../../plugins/sealing/identity/index.ts";
import { Sandbox } from "../support/cli.ts";
import { AWS_KEYS, kmsEndpoint } from "../support/kms.ts";
import { freePort } from "../support/loopback.ts";
import { projectRoot } from "../support/tools.ts";

// What moto cannot be made to answer. test/organisation/key-holders.test.ts has the rest.

const fixture = (name: string) => readFileSync(join(projectRoot, "test/fixtures/identity", name), "utf8");
const FILE = fixture("kms-v2.json");
const { secret, keys } = JSON.parse(FILE);
const Plaintext = Buffer.from(JSON.parse(fixture("plain-v1.json")).secret, "hex").toString("base64");
const { keyHolders } = new Kernel([awsKmsKeys]);

afterEach(() => void vi.unstubAllEnvs());

function useKms(endpoint: string, more = {}) {
  const own = { AWS_CONFIG_FILE: devNull, AWS_SHARED_CREDENTIALS_FILE: devNull, AWS_PROFILE: undefined };
  const env = { ...AWS_KEYS, ...own, AWS_REGION: "us-east-1", AWS_ENDPOINT_URL_KMS: endpoint, ...more };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

async function unlock(text = FILE) {
  const identity = await findIdentity({ configDir: "none", env: { PRAVO_IDENTITY: text }, keyHolders });
  const [first] = await Promise.all([identity.keyPair("nacl", nacl), identity.keyPair("other", nacl)]);
  return formatKey("nacl", first.publicKey);
}

test("the second format opens with one call, to the key's region, with the context that it was locked with", async () => {
  const { endpoint, calls } = await kmsEndpoint(() => ({ Plaintext }));
  useKms(endpoint);
  expect(await unlock()).toBe(keys[0]);
  const EncryptionContext = {
    "pravo:identity": "fixture",
    "pravo:fingerprint": "2562369a33f6730801b207a995455e638396b5d3ec166011848b3467c89c959c",
  };
  const body = { KeyId: secret.key, CiphertextBlob: secret.ciphertext, EncryptionContext };
  expect(calls).toEqual([{ action: "Decrypt", region: "eu-west-2", body }]);
});

test.each([
  ["AccessDeniedException", "bad-state", "access is denied", "needs kms:Decrypt"],
  ["DisabledException", "bad-state", "the key is disabled", "enabled again"],
  ["KMSInvalidStateException", "bad-state", "pending deletion", "cancel that"],
  ["NotFoundException", "bad-state", "the key does not exist", "make a new one"],
  ["IncorrectKeyException", "bad-state", "was altered", "Restore"],
  ["ExpiredTokenException", "failed", "does not accept these credentials", "Sign in"],
])("%s is explained, and not asked again", async (__type, failure, cause, next) => {
  const { endpoint, calls } = await kmsEndpoint(() => ({ __type, message: "as KMS puts it" }));
  useKms(endpoint);
  const [summary, detail] = [expect.stringContaining(cause), `${__type}: as KMS puts it`];
  await expect(unlock()).rejects.toMatchObject({
    failure,
    diagnostics: [{ summary, detail, next: expect.stringContaining(next) }],
  });
  expect(calls).toHaveLength(1);
});

test("an unreachable KMS, a wrong seed, a damaged file and a missing holder are each named", async () => {
  useKms(`http://127.0.0.1:${await freePort()}`, { AWS_MAX_ATTEMPTS: "1" });
  await expect(unlock()).rejects.toThrow(`with ${secret.key}: KMS cannot be reached`);
  await expect(unlock(FILE.replace("eu-west-2", "example.com/"))).rejects.toThrow("is damaged");
  await expect(unlock(FILE.replace("aws-kms", "vault"))).rejects.toThrow('needs the key holder "vault"');

  for (const [length, message] of [
    [32, "does not belong to its secret"],
    [16, "gave no seed of 32 bytes"],
  ] as const) {
    useKms((await kmsEndpoint(() => ({ Plaintext: Buffer.alloc(length).toString("base64") }))).endpoint);
    await expect(unlock()).rejects.toThrow(message);
  }
});

test("a key that is no ARN, or that KMS refuses, leaves no file", async () => {
  const { endpoint, calls } = await kmsEndpoint(() => ({ __type: "AccessDeniedException" }));
  useKms(endpoint);
  const source = { configDir: new Sandbox().dir, env: {}, keyHolders };
  const create = (key: string) =>
    createIdentity(source, { name: "ci", suites: [], isLocked: true, holder: { name: "aws-kms", key } });
  await expect(create("alias/ci")).rejects.toThrow("is not the ARN of a KMS key");
  await expect(create(secret.key)).rejects.toMatchObject({
    failure: "failed",
    diagnostics: [{ next: expect.stringContaining("kms:Encrypt") }],
  });
  expect([calls.length, await findIdentity(source)]).toEqual([1, undefined]);
});

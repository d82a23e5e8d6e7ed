import { DecryptCommand, EncryptCommand, KMSClient } from "@aws-sdk/client-kms";
import { messageOf, PravoError, type Attributes, type SeedOwner } from "../../kernel/index.ts";
import { explain, type Call } from "./failure.ts";

const ARN = /^arn:aws[a-z-]*:kms:(?<region>[a-z0-9-]+):\d{12}:(?:key|alias)\/[\w/-]+$/;
const TIME_OUTS = { connectionTimeout: 5_000, socketTimeout: 12_000 };

const regionOf = (arn: string) => ARN.exec(arn)?.groups?.region;

/** KMS decrypts only with the same context, logs it, and lets a key policy ask for it. */
const contextOf = ({ name, fingerprint }: SeedOwner) => ({
  "pravo:identity": name,
  "pravo:fingerprint": fingerprint,
});

export async function lock(seed: Uint8Array, owner: SeedOwner, key = ""): Promise<Attributes> {
  const region = regionOf(key);
  if (!region) {
    throw new PravoError("failed", {
      summary: `${JSON.stringify(key)} is not the ARN of a KMS key`,
      next: "Give the whole ARN, which names the region: arn:aws:kms:REGION:ACCOUNT:key/ID.",
    });
  }
  const command = new EncryptCommand({ KeyId: key, Plaintext: seed, EncryptionContext: contextOf(owner) });
  return ask({ action: "Encrypt", key, region, owner }, async (client) => {
    const { KeyId, CiphertextBlob } = await client.send(command);
    if (!KeyId || !CiphertextBlob) throw new Error("the reply holds no ciphertext");
    // The reply names the key itself. An alias may be pointed at another, which could not decrypt this.
    return { key: KeyId, ciphertext: Buffer.from(CiphertextBlob).toString("base64") };
  });
}

export async function unlock({ key, ciphertext }: Attributes, owner: SeedOwner): Promise<Uint8Array> {
  const region = typeof key === "string" && regionOf(key);
  if (!region || typeof ciphertext !== "string") {
    throw new PravoError("bad-state", {
      summary: `the identity in ${owner.origin} is damaged: it lacks the ARN of its KMS key, or its ciphertext`,
      next: "Restore the key file that `pravo id new` wrote.",
    });
  }
  const command = new DecryptCommand({
    KeyId: key,
    CiphertextBlob: Buffer.from(ciphertext, "base64"),
    EncryptionContext: contextOf(owner),
  });
  return ask({ action: "Decrypt", key, region, owner }, async (client) => {
    const { Plaintext } = await client.send(command);
    if (!Plaintext) throw new Error("the reply holds no plain text");
    return Plaintext;
  });
}

/** The SDK finds the credentials and the endpoint, and retries what may pass. */
async function ask<T>(call: Call, request: (client: KMSClient) => Promise<T>): Promise<T> {
  // The warning is about releases of the SDK later than the one that is pinned.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const client = new KMSClient({ region: call.region, requestHandler: TIME_OUTS });
  try {
    // First, so that a refusal by STS is not taken for one by KMS.
    await client.config.credentials().catch((cause: unknown) => {
      const summary = `cannot get AWS credentials for the KMS key of the identity ${call.owner.name}`;
      const next = "Sign in to AWS: assume a role, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret.";
      throw new PravoError("failed", { summary, detail: messageOf(cause), next }, { cause });
    });
    return await request(client);
  } catch (error) {
    throw error instanceof PravoError ? error : explain(error, call);
  } finally {
    client.destroy();
  }
}

import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import {
  isAttributes,
  KEY_BYTES,
  PravoError,
  type CryptoSuite,
  type Failure,
} from "../../../kernel/index.ts";
import { deriveKeys, holderNamed, Identity, ownerOf, type IdentitySource } from "./identity.ts";
import { formatKey } from "./key-text.ts";
import { PASSPHRASE } from "./passphrase.ts";

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]{0,63}$/u;

/** Undefined if there is none in the config folder, and PRAVO_IDENTITY is not set. */
export async function findIdentity(source: IdentitySource): Promise<Identity | undefined> {
  const { path, text, isChosen } = locate(source);
  if (text !== undefined) return new Identity(text, "PRAVO_IDENTITY", source);

  const stored = await readFile(path, "utf8").catch((error: unknown) => {
    if (!isChosen && codeOf(error) === "ENOENT") return undefined;
    // What was taken for a path may be a mangled key, so it is not quoted.
    throw new PravoError("bad-state", {
      summary: `cannot read ${isChosen ? "the file that PRAVO_IDENTITY names" : path}: ${codeOf(error)}`,
      next: isChosen ? "Set it to the path of a key file, or to its whole text." : "Check its permissions.",
    });
  });
  return stored === undefined ? undefined : new Identity(stored, path, source);
}

export async function requireIdentity(source: IdentitySource, failure: Failure): Promise<Identity> {
  const identity = await findIdentity(source);
  if (identity) return identity;
  throw new PravoError(failure, {
    summary: `you have no identity: ${locate(source).path} does not exist, and PRAVO_IDENTITY is not set`,
    next: "Make one with `pravo id new --name NAME`.",
  });
}

interface NewIdentity {
  readonly name: string;
  readonly suites: readonly CryptoSuite[];
  readonly isLocked: boolean;
  /** What locks it, if not a passphrase. */
  readonly holder?: { readonly name: string; readonly key?: string };
}

/** Writes a key file where `findIdentity` looks for it. */
export async function createIdentity(
  source: IdentitySource,
  { name, suites, isLocked, holder = { name: PASSPHRASE } }: NewIdentity,
): Promise<Identity> {
  if (!NAME.test(name)) {
    throw new PravoError("failed", {
      summary: `${JSON.stringify(name)} cannot name an identity`,
      next: "Use up to 64 letters, digits and . _ @ + -, and begin with a letter or a digit.",
    });
  }
  const { path, text: given } = locate(source);
  if (given !== undefined) throw occupied("PRAVO_IDENTITY");
  if (existsSync(path)) throw occupied(path);

  const seed = randomBytes(KEY_BYTES);
  const keyOf = async (suite: CryptoSuite) =>
    formatKey(suite.name, deriveKeys(seed, suite.name, await suite.load()).publicKey);
  const keys = await Promise.all(suites.map(keyOf));
  const secret = isLocked
    ? await holderNamed(holder.name, source, "--holder", "failed").lock(
        seed,
        ownerOf({ name, keys }, path),
        holder.key,
      )
    : seed.toString("hex");
  if (isLocked && !isAttributes(secret))
    throw new PravoError("failed", {
      summary: `the key holder "${holder.name}" gave no JSON object to keep`,
    });
  // Every release opens the first format, which knows only passphrases.
  const version =
    !isLocked || holder.name === PASSPHRASE ? { format: 1 } : { format: 2, holder: holder.name };
  // On one line, since a CI service masks a secret line by line.
  const text = `${JSON.stringify({ ...version, name, keys, secret })}\n`;

  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, text, { flag: "wx", mode: 0o600, flush: true });
  } catch (error) {
    throw new PravoError("failed", {
      summary: `cannot create ${path}: ${codeOf(error)}`,
      next: "Check that folder, or choose another with PRAVO_CONFIG_DIR.",
    });
  }
  return new Identity(text, path, source);
}

/** An empty variable counts as unset: that is how a CI service passes a secret that it withholds. */
function locate({ configDir, env }: IdentitySource) {
  const chosen = env.PRAVO_IDENTITY?.trim() ?? "";
  return {
    isChosen: chosen !== "",
    path: chosen === "" ? join(configDir, "identity.json") : resolve(chosen),
    text: chosen.startsWith("{") ? chosen : undefined,
  };
}

function occupied(origin: string): PravoError {
  return new PravoError("failed", {
    summary: `${origin} already holds an identity, and a key is never overwritten`,
    next: "See it with `pravo id show`. For another one, set PRAVO_IDENTITY to the path of a new file.",
  });
}

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? "unknown error";

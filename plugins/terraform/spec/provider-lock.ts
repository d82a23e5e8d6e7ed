import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import valid from "semver/functions/valid.js";
import {
  messageOf,
  PravoError,
  sha256,
  type ProviderPin,
  type ProviderRequirement,
} from "../../../kernel/index.ts";
import type { Attribute, Block, Expression } from "../syntax/ast.ts";
import { decodeSource } from "../syntax/decode.ts";
import { parseFile } from "../syntax/parse.ts";
import { attempt, collecting, fail, type Report } from "../syntax/problem.ts";
import type { Source, Span } from "../syntax/source.ts";
import { PUBLIC_REGISTRIES } from "../modules/registries.ts";
import { dataFolderOf } from "./workspace.ts";

const FILE = ".terraform.lock.hcl";
const ADDRESS = /^([a-z\d][a-z\d.:-]*)\/([a-z\d][a-z\d_-]*\/[a-z\d][a-z\d_-]*)$/;
const RESTORE = "Restore the file from version control, or delete it and run `tofu init`.";

export interface LockedProviders {
  readonly requirements: readonly ProviderRequirement[];
  /** The providers that the file pins and that are not required, for `Spec.spareRequirements`. */
  readonly spare: readonly ProviderRequirement[];
  /** The digest of the file, if there is one. */
  readonly files: Record<string, string>;
}

interface Locked {
  readonly source: string;
  readonly address: string;
  readonly pin: ProviderPin;
}

/** Adds to each requirement what Terraform's lock file says of it, and where Terraform's `init` puts providers. */
export function withLockedProviders(
  root: string,
  requirements: readonly ProviderRequirement[],
  environment: Readonly<Record<string, string | undefined>> = {},
): LockedProviders {
  const installed = resolve(root, dataFolderOf({ environment }), "providers");
  const text = readLockFile(root);
  const locked = text ? collecting((report) => lockedIn(text, report)) : [];

  const rank = ({ address, pin }: Locked) =>
    (existsSync(join(installed, address, pin.version)) ? 0 : PUBLIC_REGISTRIES.length) +
    PUBLIC_REGISTRIES.indexOf(pin.host);
  const pins = new Map(locked.sort((a, b) => rank(b) - rank(a)).map(({ source, pin }) => [source, pin]));
  const completed = (wanted: ProviderRequirement): ProviderRequirement => {
    const pin = pins.get(wanted.source);
    return { ...wanted, ...(pin && { pin }), folders: [installed] };
  };

  const required = new Set(requirements.map(({ source }) => source));
  return {
    requirements: requirements.map(completed),
    spare: [...pins.keys()]
      .sort()
      .flatMap((source) => (required.has(source) ? [] : completed({ source, constraints: [] }))),
    files: text ? { [FILE]: sha256(text.text.replaceAll("\r\n", "\n")) } : {},
  };
}

function readLockFile(root: string): Source | undefined {
  let bytes;
  try {
    bytes = readFileSync(join(root, FILE));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    const summary = `cannot read ${FILE}: ${messageOf(error)}`;
    throw new PravoError("failed", { summary, next: "Check that path and its permissions." });
  }
  return decodeSource(FILE, bytes);
}

function lockedIn(source: Source, report: Report): Locked[] {
  const conflict = /^<{7} .*/m.exec(source.text);
  if (conflict)
    damaged({ source, start: conflict.index, end: conflict.index + 7 }, "it holds a merge conflict");

  const locked = new Map<string, Locked>();
  for (const item of parseFile(source, report).items(() => 1, report)) {
    if (item.kind !== "block" || item.type !== "provider") continue;
    attempt(report, () => {
      const entry = entryOf(item, report);
      if (locked.has(entry.address)) damaged(item, `it pins ${entry.address} twice`);
      locked.set(entry.address, entry);
    });
  }
  return [...locked.values()];
}

function entryOf(block: Block, report: Report): Locked {
  const [address, host, name] = (block.labels.length === 1 && ADDRESS.exec(block.labels.join())) || [];
  if (!address || !host || !name)
    damaged(block, "a provider is not named HOST/NAMESPACE/TYPE, in lower case");

  const settings = new Map<string, Attribute>();
  for (const item of block.body.items(() => undefined, report)) {
    if (item.kind === "attribute" && ["version", "constraints", "hashes"].includes(item.name))
      settings.set(item.name, item);
    else damaged(item, "a provider has only a version, constraints and hashes");
  }

  const written = settings.get("version") ?? damaged(block, `${address} has no version`);
  const version = textOf(written.read());
  if (valid(version) !== version.replace(/\+.*/, ""))
    damaged(written, "a version is not written as in 1.2.3");
  const pin = { file: FILE, version, hashes: hashesOf(settings.get("hashes")?.read()), host };
  return { source: PUBLIC_REGISTRIES.includes(host) ? name : address, address, pin };
}

/** Kinds of hash that a later Terraform may add are passed over, as OpenTofu does. */
function hashesOf(list: Expression | undefined): string[] {
  if (!list) return [];
  if (list.kind !== "tuple" || list.items.length === 0)
    damaged(list, "hashes is not a list of one hash or more");
  return list.items
    .map((item) =>
      /^\w+:/.test(textOf(item))
        ? textOf(item)
        : damaged(item, 'a hash does not start with its kind, such as "h1:"'),
    )
    .filter((hash) => /^(h1|zh):/.test(hash));
}

const textOf = (expression: Expression): string =>
  expression.kind === "string" ? expression.value : damaged(expression, "a plain string should come here");

function damaged(at: Span, why: string): never {
  return fail(at, `${FILE} is damaged: ${why}`, RESTORE);
}

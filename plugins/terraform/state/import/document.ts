import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import {
  isAttributes,
  messageOf,
  parseJson,
  partOf,
  partsOf,
  type Attributes,
  type Value,
} from "../../../../kernel/host.ts";
import { fromFormat3 } from "./format3.ts";
import { Unreadable } from "./unreadable.ts";

const MAX_MIB = 256;
export const MAX_DEPTH = 200;

/** The JSON of a file, in the layout of format 4, if that is a state. */
export async function readDocument(path: string): Promise<Attributes> {
  return documentOf(await textOf(path));
}

async function textOf(path: string): Promise<string> {
  const limit = MAX_MIB * 2 ** 20;
  const cannotRead = (error: unknown) =>
    Promise.reject(new Unreadable(`cannot be read: ${messageOf(error)}`));
  // A pipe has no size, so the stream is bounded too.
  const { size } = await stat(path).catch(cannotRead);
  const bytes =
    size > limit ? undefined : await buffer(createReadStream(path, { end: limit })).catch(cannotRead);
  if (!bytes || bytes.length > limit)
    throw new Unreadable(
      `is larger than ${MAX_MIB} MiB`,
      'Split it with "tofu state mv", and import each part.',
    );
  if (["fffe", "feff"].includes(bytes.toString("hex", 0, 2)))
    throw new Unreadable(
      'is in UTF-16, which is what ">" writes in Windows PowerShell',
      'Pull it again with: cmd /c "tofu state pull > FILE".',
    );
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Unreadable("is not text in UTF-8");
  }
}

function documentOf(text: string): Attributes {
  let document: Value;
  try {
    document = parseJson(text);
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep();
    throw new Unreadable(text.trim() === "" ? "is empty" : "is cut short, or is not JSON");
  }
  const has = (field: string) => partOf(document, field) !== undefined;
  const version = partOf(document, "version");
  if (has("encrypted_data"))
    throw new Unreadable(
      "is encrypted",
      'Run "tofu state pull" beside its configuration, which writes it in clear.',
    );
  if (has("format_version")) throw new Unreadable('is the output of "show -json", and not a state');
  const modules = partsOf(partOf(document, "modules") ?? null).map(([, each]): Value => each);
  const holders: Value[] = [document, ...modules];
  const holdsResources = holders.some((holder) => partsOf(partOf(holder, "resources") ?? null).length > 0);
  if (has("backend") && !holdsResources)
    throw new Unreadable("holds the settings of a backend, and not its state");
  if (!isAttributes(document) || typeof version !== "number")
    throw new Unreadable("is not a Terraform state");
  if (version !== 3 && version !== 4)
    throw new Unreadable(
      `has format ${version}, and pravo reads formats 3 and 4`,
      version < 3
        ? 'Run "terraform refresh" with Terraform 0.11, and pull the state again.'
        : "Upgrade pravo.",
    );
  if (isDeeper(document, MAX_DEPTH)) throw tooDeep();
  return version === 3 ? fromFormat3(document) : document;
}

export const tooDeep = () => new Unreadable(`is nested more than ${MAX_DEPTH} levels deep`);

function isDeeper(value: Value, depth: number): boolean {
  return depth < 0 || partsOf(value).some(([, part]) => isDeeper(part, depth - 1));
}

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import {
  ensure,
  is,
  isAttributes,
  listOf,
  messageOf,
  nullable,
  oneOf,
  optional,
} from "../../../kernel/index.ts";
import { parseJson, partOf, partsOf, PravoError } from "../../../kernel/index.ts";
import type { Attributes, Shape, Value } from "../../../kernel/index.ts";
import { blockOf, formatAddress, formatModule, isName, parseModule, parseProvider } from "../addresses.ts";
import type { Key, TfAddress, TfProvider } from "../addresses.ts";

const MAX_MIB = 256;
const MAX_DEPTH = 200;
const MAX_MODULE_DEPTH = 50;

/** One real object, in the file's own words. */
export interface TfObject {
  readonly index_key?: Key | null;
  readonly status?: "tainted" | "";
  readonly deposed?: string;
  readonly provider?: string;
  readonly schema_version?: number;
  readonly attributes: Attributes;
  readonly sensitive_attributes?: readonly Value[] | null;
  readonly identity_schema_version?: number;
  readonly identity?: Attributes | null;
  readonly private?: string | null;
  readonly dependencies?: readonly string[] | null;
  readonly create_before_destroy?: boolean;
}

interface TfResource {
  readonly module?: string;
  readonly mode: "managed" | "data";
  readonly type: string;
  readonly name: string;
  readonly provider?: string;
  readonly instances?: readonly Attributes[] | null;
}

interface TfFile {
  readonly terraform_version?: string;
  readonly serial?: number;
  readonly lineage?: string;
  readonly outputs?: Attributes | null;
  readonly resources?: readonly Attributes[] | null;
}

export interface TfOutput {
  readonly value: Value;
  readonly type?: Value;
  readonly sensitive?: boolean;
}

export interface Instance {
  readonly address: TfAddress;
  readonly provider: TfProvider & { readonly text: string };
  /** The deposed ones, then the current one if there is one. */
  readonly objects: TfObject[];
}

export interface TfState {
  readonly lineage: string;
  readonly serial: number;
  readonly version: string;
  readonly managed: readonly Instance[];
  readonly data: readonly Instance[];
  readonly outputs: ReadonlyMap<string, TfOutput>;
}

const omissible = (check: Parameters<typeof optional>[0]) => optional(nullable(check));
const natural = (value: Value | undefined) => is.integer(value) && Number(value) >= 0;

const FILE: Shape<TfFile> = {
  terraform_version: optional(is.string),
  serial: optional(natural),
  lineage: optional(is.string),
  outputs: omissible(is.struct),
  resources: omissible(listOf(is.struct)),
};
const RESOURCE: Shape<TfResource> = {
  module: optional(is.string),
  mode: oneOf("managed", "data"),
  type: isName,
  name: isName,
  provider: optional(is.string),
  instances: omissible(listOf(is.struct)),
};
const OBJECT: Shape<TfObject> = {
  index_key: omissible((key) => is.string(key) || natural(key)),
  status: optional(oneOf("tainted", "")),
  deposed: optional(is.string),
  provider: optional(is.string),
  schema_version: optional(natural),
  attributes: is.struct,
  sensitive_attributes: omissible(is.paths),
  identity_schema_version: optional(natural),
  identity: omissible(is.struct),
  private: omissible((text) => typeof text === "string" && /^[\w+/]*={0,2}$/.test(text)),
  dependencies: omissible(is.strings),
  create_before_destroy: optional(oneOf(true, false)),
};
const OUTPUT: Shape<TfOutput> = {
  value: (value) => value !== undefined,
  type: is.anything,
  sensitive: optional(oneOf(true, false)),
};

const PULL = 'Give the file that "tofu state pull" or "terraform state pull" writes.';
const UPGRADE =
  'Run "terraform apply -refresh-only" with Terraform 1.0 or later, or with OpenTofu, and pull the state again.';

/** Completes a sentence about the file. It quotes no value, since any may be a secret. */
class Unreadable extends Error {
  constructor(
    message: string,
    readonly next = PULL,
  ) {
    super(message);
  }
}

export async function readTfstate({ name, path }: { name: string; path: string }): Promise<TfState> {
  try {
    return stateOf(documentOf(await textOf(path)));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new PravoError("failed", { summary: `${name} ${error.message}`, next: error.next });
  }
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
  if (has("backend") && !has("resources"))
    throw new Unreadable("holds the settings of a backend, and not its state");
  if (!isAttributes(document) || typeof version !== "number")
    throw new Unreadable("is not a Terraform state");
  if (version !== 4)
    throw new Unreadable(
      `has format ${version}, and pravo reads format 4`,
      version < 4 ? UPGRADE : "Upgrade pravo.",
    );
  if (isDeeper(document, MAX_DEPTH)) throw tooDeep();
  return document;
}

const tooDeep = () => new Unreadable(`is nested more than ${MAX_DEPTH} levels deep`);

function isDeeper(value: Value, depth: number): boolean {
  return depth < 0 || partsOf(value).some(([, part]) => isDeeper(part, depth - 1));
}

function checked<T>(shape: Shape<T>, value: Value, place: string): T {
  for (const field in shape) if (!shape[field](partOf(value, field))) throw malformed(field, place);
  return value as T;
}

function malformed(field: string, place: string): Unreadable {
  return new Unreadable(`is damaged: "${field}" of ${place} is missing or malformed`);
}

function stateOf(document: Attributes): TfState {
  const file = checked(FILE, document, "the state");
  const instances = { managed: new Map<string, Instance>(), data: new Map<string, Instance>() };
  for (const [i, entry] of (file.resources ?? []).entries()) {
    const resource = checked(RESOURCE, entry, `resource ${i + 1}`);
    for (const object of resource.instances ?? []) addObject(instances[resource.mode], resource, object);
  }
  const managed = [...instances.managed.values()];
  refuseMixedKeys(managed);
  const outputs = Object.entries(file.outputs ?? {});
  return {
    lineage: file.lineage ?? "",
    serial: file.serial ?? 0,
    version: file.terraform_version ?? "",
    managed,
    data: [...instances.data.values()],
    outputs: new Map(outputs.map(([name, output]) => [name, checked(OUTPUT, output, `the output ${name}`)])),
  };
}

function addObject(instances: Map<string, Instance>, resource: TfResource, entry: Attributes): void {
  const { type, name } = resource;
  const module = parseModule(resource.module ?? "");
  if (!module) throw malformed("module", `${type}.${name}`);
  if (module.length > MAX_MODULE_DEPTH) throw new Unreadable(`nests more than ${MAX_MODULE_DEPTH} modules`);
  const block = formatAddress({ module, type, name });
  if (entry.attributes_flat) throw new Unreadable(`holds ${block} in the layout of Terraform 0.11`, UPGRADE);

  const object = checked(OBJECT, entry, block);
  const text = object.provider ?? resource.provider ?? "";
  const provider = parseProvider(text);
  if (/(?:^|\.)provider\.|\/-\//.test(text) && !provider)
    throw new Unreadable(`names the provider of ${block} as Terraform 0.12 did`, UPGRADE);
  if (!provider) throw malformed("provider", block);

  const address = { module, type, name, key: object.index_key ?? undefined };
  const shown = formatAddress(address);
  const { objects } = ensure(instances, shown, () => ({
    address,
    provider: { ...provider, text },
    objects: [],
  }));
  if (objects.some(({ deposed = "" }) => deposed === (object.deposed ?? "")))
    throw new Unreadable(`is damaged: it holds ${shown} twice`);
  if (object.deposed) objects.unshift(object);
  else objects.push(object);
}

/** An apply that was cut short while `count` gave way to `for_each` leaves both kinds of key. */
function refuseMixedKeys(instances: readonly Instance[]): void {
  const kinds = new Map<string, string>();
  for (const { address } of instances) {
    for (const [i, { name, key }] of [...address.module, address].entries()) {
      const label = i < address.module.length ? name : `${address.type}.${name}`;
      const place = `${formatModule(address.module.slice(0, i))} ${label}`;
      if (ensure(kinds, place, () => typeof key) === typeof key) continue;
      throw new Unreadable(
        `holds instances of ${blockOf(address)} with different kinds of key`,
        'Finish the change with "tofu apply", and pull the state again.',
      );
    }
  }
}

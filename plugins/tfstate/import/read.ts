import { ensure, is, listOf, nullable, oneOf, optional, partOf, PravoError } from "../../../kernel/index.ts";
import type { Attributes, Shape, Value } from "../../../kernel/index.ts";
import { blockOf, formatAddress, formatModule, isName, parseModule, parseProvider } from "../addresses.ts";
import type { Key, TfAddress, TfProvider } from "../addresses.ts";
import { readDocument, Unreadable, UPGRADE } from "./document.ts";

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

export async function readTfstate({ name, path }: { name: string; path: string }): Promise<TfState> {
  try {
    return stateOf(await readDocument(path));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new PravoError("failed", { summary: `${name} ${error.message}`, next: error.next });
  }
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

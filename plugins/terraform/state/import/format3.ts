// The states of Terraform 0.7 to 0.11: a list of modules, each with its resources under keys such as `TYPE.NAME.0`.

import {
  is,
  listOf,
  oneOf,
  optional,
  partsOf,
  toJson,
  type Attributes,
  type Shape,
  type Value,
} from "../../../../kernel/host.ts";
import { checked, malformed, omissible } from "./unreadable.ts";

interface Module {
  readonly path: readonly string[];
  readonly outputs?: Attributes | null;
  readonly resources?: Attributes | null;
}

interface Resource {
  readonly depends_on?: readonly string[] | null;
  readonly provider?: string;
  readonly primary?: Attributes | null;
  readonly deposed?: readonly Attributes[] | null;
}

interface Held {
  readonly id: string;
  readonly attributes?: Attributes | null;
  readonly meta?: Attributes | null;
  readonly tainted?: boolean;
}

const FILE: Shape<{ modules?: readonly Attributes[] | null }> = { modules: omissible(listOf(is.struct)) };
const MODULE: Shape<Module> = {
  path: is.strings,
  outputs: omissible(is.struct),
  resources: omissible(is.struct),
};
const RESOURCE: Shape<Resource> = {
  depends_on: omissible(is.strings),
  provider: optional(is.string),
  primary: omissible(is.struct),
  deposed: omissible(listOf(is.struct)),
};
const HELD: Shape<Held> = {
  id: is.string,
  attributes: omissible(is.struct),
  meta: omissible(is.struct),
  tainted: optional(oneOf(true, false)),
};
const KEY = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d{1,15}))?$/;

/** The same state as Terraform 0.12 wrote it before it had asked any provider. */
export function fromFormat3(document: Attributes): Attributes {
  const modules = (checked(FILE, document, "the state").modules ?? []).map((each, i) =>
    checked(MODULE, each, `module ${i + 1}`),
  );
  const outputs = partsOf(modules.find(({ path }) => path.length === 1)?.outputs ?? null);
  return {
    ...document,
    // An output's type is only "string", "list" or "map" there, so its value tells more.
    outputs: Object.fromEntries(
      outputs.map(([name, output]) => [
        name,
        Object.fromEntries(partsOf(output).filter(([field]) => field !== "type")),
      ]),
    ),
    resources: modules.flatMap(resourcesOf),
  };
}

function resourcesOf({ path, resources }: Module): Attributes[] {
  const module = path.slice(1).map((name) => `module.${name}`);
  const entries = Object.entries(resources ?? {});
  const counted = new Set(entries.flatMap(([key]) => /^(.*)\.\d+$/.exec(key)?.[1] ?? []));
  return entries.map(([key, entry]) => {
    const place = [...module, key].join(".");
    const [, data, type = "", name, index] = KEY.exec(key) ?? [];
    if (name === undefined) throw malformed(key, module.join(".") || "the root module");
    const { depends_on: needs = null, provider, primary, deposed } = checked(RESOURCE, entry, place);
    // A count of one has no index, and keeps none if the apply that raised it was cut short.
    const number = index === undefined ? (counted.has(key) ? 0 : null) : Number(index);
    const objects = [
      ...(deposed ?? []).map((each, i) => ({ held: checked(HELD, each, place), deposed: String(i + 1) })),
      ...(primary ? [{ held: checked(HELD, primary, place), deposed: "" }] : []),
    ];
    return {
      module: module.join("."),
      mode: data ? "data" : "managed",
      type,
      name,
      provider: providerOf(provider ?? "", type),
      // An object without an id was never made.
      instances: objects
        .filter(({ held }) => held.id !== "")
        .map((each) => ({
          ...objectOf(each.held),
          deposed: each.deposed,
          index_key: number,
          depends_on: needs,
        })),
    };
  });
}

/** Before 0.11 it was `NAME.ALIAS`, or left for the type to imply. */
function providerOf(text: string, type: string): string {
  return /(?:^|\.)provider\./.test(text) ? text : `provider.${text || type.replace(/_.*/, "")}`;
}

function objectOf({ id, attributes, meta, tainted }: Held): Record<string, Value> {
  const { schema_version: version = 0, ...own } = meta ?? {};
  return {
    status: tainted ? "tainted" : "",
    schema_version: typeof version === "string" ? Number(version) : version,
    attributes_flat: { ...attributes, id },
    // The rest is the provider's own, such as its timeouts.
    private: Object.keys(own).length > 0 ? Buffer.from(toJson(own)).toString("base64") : null,
  };
}

// A Terraform state as the records of an HCL root. No provider is called: the first plan upgrades each object.

import {
  isAttributes,
  mapParts,
  markAnswer,
  markResult,
  marksIn,
  partOf,
  PravoError,
  sortedSet,
  typeOfObject,
  typeOfPart,
  type Address,
  type Attributes,
  type Holdings,
  type Output,
  type Path,
  type ProviderPackage,
  type Resource,
  type Type,
  type Value,
} from "../../../../kernel/host.ts";
import { fromKernel } from "../../spec/bridge/from-kernel.ts";
import { typingOf } from "../../spec/bridge/to-kernel.ts";
import { typeFromJson } from "../../values/type.ts";
import { formatAddress, providerAs, shortSource, typeOfSource } from "../addresses.ts";
import { unflatten } from "../import/flat.ts";
import {
  extrasOf,
  isTaintedObject,
  marksOf,
  type Instance,
  type TfObject,
  type TfOutput,
  type TfState,
} from "../import/read.ts";
import { originFor } from "../origin.ts";
import { isType, typeOf } from "../values.ts";
import { edgesAmong } from "./edges.ts";

/** `required` are the root's own sources, among which is a provider that an old state only names. */
export function sourceOf({ provider: { source, isGuessed } }: Instance, required: readonly string[]): string {
  const namesake = isGuessed
    ? required.find((each) => typeOfSource(each) === typeOfSource(source))
    : undefined;
  return namesake ?? shortSource(source);
}

export const sourcesIn = ({ managed }: TfState, required: readonly string[]): string[] =>
  sortedSet(managed.map((instance) => sourceOf(instance, required)));

export function estateOf(
  state: TfState,
  required: readonly string[],
  packages: readonly ProviderPackage[],
): Holdings {
  const edgesOf = edgesAmong(state.managed);
  const resources = state.managed.map((instance): [Address, Resource] => {
    const source = sourceOf(instance, required);
    const from = packages.find((each) => each.source === source);
    const [current, ...deposed] = instance.objects.toReversed() as [TfObject, ...TfObject[]];
    const record = (object: TfObject) =>
      recordOf(instance, object, from, edgesOf(instance, object), state.lineage);
    return [
      formatAddress(instance.address) as Address,
      {
        ...record(current),
        ...(isTaintedObject(current) && { tainted: true }),
        ...(current.skip_destroy && { preventDestroy: true }),
        ...(deposed.length > 0 && { deposed: deposed.map(record) }),
      },
    ];
  });
  const outputs = [...state.outputs].filter(([, { value }]) => value !== null);
  return {
    resources: new Map(resources),
    outputs: new Map(outputs.map(([name, output]) => [name as Address, outputOf(output)])),
  };
}

function recordOf(
  instance: Instance,
  object: TfObject,
  from: ProviderPackage | undefined,
  edges: readonly Address[],
  lineage: string,
): Resource {
  const { type } = instance.address;
  const schema = from?.schemas.schema("resource", type);
  if (!from || !schema) {
    throw new PravoError("failed", {
      address: formatAddress(instance.address) as Address,
      summary: `${from ? `${from.source} ${from.version}` : instance.provider.source} has no type ${type}`,
      next: 'Pin the provider to a version that has it, and run "pravo init".',
    });
  }

  const { attributes_flat: flat } = object;
  const dynamicTypes: [Path, Value][] = [];
  const attributes = flat
    ? unflatten(flat, typeOfObject(schema))
    : (unwrapped(object.attributes, typeOfObject(schema), [], dynamicTypes) as Attributes);
  const extras = {
    ...extrasOf(object),
    ...(flat && { flat }),
    ...(dynamicTypes.length > 0 && { dynamicTypes }),
  };
  const marks = marksOf(object).filter(([name = ""]) => (partOf(attributes, name) ?? null) !== null);
  const marked = markResult(schema, attributes, marks);
  const { source, version } = from;
  return {
    type,
    provider: { address: providerAs(instance.provider, source) as Address, source, version, settings: null },
    attributes,
    schemaVersion: object.schema_version ?? 0,
    ...(Object.keys(extras).length > 0 && { private: extras }),
    ...marksIn(markAnswer(schema, attributes, marked)),
    edges,
    hash: null,
    origin: originFor(instance, object, marked.sensitive, lineage),
  };
}

/** A state keeps each dynamic value in a wrapper with its type, and a record keeps the types apart. */
function unwrapped(value: Value, type: Type | undefined, path: Path, types: [Path, Value][]): Value {
  if (typeof type === "object")
    return mapParts(value, (part, step) =>
      typeof part === "object" && part !== null
        ? unwrapped(part, typeOfPart(type, step), [...path, step], types)
        : part,
    );
  if (type !== "dynamic" || !isAttributes(value) || !isType(value.type) || value.value === undefined)
    return value;
  types.push([path, value.type ?? null]);
  return value.value;
}

export function outputOf({ value, type: written, sensitive }: TfOutput): Output {
  const typed = fromKernel({ value, sensitive: [] }, typeFromJson(typeOf(value, written)));
  const [[, type] = []] = typingOf(typed, []);
  return { value, sensitive: sensitive ? [[]] : [], ...(type && { type }) };
}

/**
 * The evaluator takes a struct with a blocked guard for unknown as a whole. Providers expect what HCL gives them:
 * a block that is there, with some attributes unknown.
 */
import type { Block, Path, Type } from "../../../kernel/index.ts";
import { isList, isStruct, Secret, UNKNOWN, type HostData } from "../eval/data.ts";
import { nodeAt, type Node } from "./role.ts";
import { asType, blockOf, elementOf, formOf, stepInto } from "./schema-types.ts";

/** `settings` were exported from `node`. */
export function withBlocksOpened(settings: HostData, schema: Block, node: Node): HostData {
  function open(data: HostData, type: Type | undefined, path: Path, isSureToBe: boolean): HostData {
    if (type === undefined || typeof type === "string") return data;
    if (data instanceof Secret) return new Secret(open(data.value, type, path, isSureToBe), data.secrecy);
    const isObject = formOf(type) === "struct";
    const known =
      data === UNKNOWN && isObject ? fieldsOf(nodeAt(node, path), blockOf(type), isSureToBe) : data;
    const holdsBlocks = !isObject && type.kind === "nested" && type.isBlock === true;
    const openPart = (part: HostData, step: string | number) =>
      open(part, isObject ? stepInto(type, step)?.type : elementOf(type, step), [...path, step], holdsBlocks);
    if (isList(known)) return known.map(openPart);
    return isStruct(known)
      ? new Map(Array.from(known, ([name, part]) => [name, openPart(part, name)]))
      : known;
  }
  return isStruct(settings) && hidesStruct(settings, schema)
    ? open(settings, asType(schema), [], true)
    : settings;
}

/** Most resources have no unknown where a struct could be, and are not copied. */
function hidesStruct(settings: ReadonlyMap<string, HostData>, { attributes }: Block): boolean {
  for (const [name, value] of settings)
    if (typeof attributes[name]?.type === "object" && holdsUnknown(value)) return true;
  return false;
}

function holdsUnknown(data: HostData): boolean {
  if (data instanceof Secret) return holdsUnknown(data.value);
  return isList(data) || isStruct(data) ? [...data.values()].some(holdsUnknown) : data === UNKNOWN;
}

/** An unknown that may yet be null stays as it is. */
function fieldsOf(node: Node | undefined, { attributes }: Block, isSureToBe: boolean): HostData {
  const struct = node?.kind() === "struct" && !node.hosted() ? node : undefined;
  if (!struct && !isSureToBe) return UNKNOWN;
  const parts = struct?.blocked() ?? [];
  const settable = Object.keys(attributes).filter(
    (name) => attributes[name]?.required || attributes[name]?.optional,
  );
  // A label that the schema lacks is kept, to be refused now and not during apply.
  const awaited = [
    ...settable.filter((name) => !struct || parts.some((part) => part.mayAdd(name))),
    ...parts.flatMap((part) => part.labels()?.filter((label) => part.mayAdd(label)) ?? []),
  ];
  return new Map([
    ...awaited.map((name): [string, HostData] => [String(name), UNKNOWN]),
    ...(struct?.children() ?? []).map((child): [string, HostData] => [
      String(child.label),
      child.export().value,
    ]),
  ]);
}

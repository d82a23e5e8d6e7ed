import {
  isAttributes,
  partsOf,
  startsWith,
  valueAt,
  type Address,
  type Attributes,
  type Marked,
  type Path,
  type Type,
  type Value,
} from "../../../kernel/index.ts";
import type { HostData } from "../eval/data.ts";
import { addressOf } from "./addresses.ts";
import type { Discovery } from "./discovery.ts";
import type { Mistake } from "./reporter.ts";
import { isMeta, nodeAt, type Hosted, type Node } from "./role.ts";
import { asType, stepInto } from "./schema-types.ts";
import { fromCue, toCue } from "./values.ts";

interface Context {
  readonly root: Node;
  readonly declared: Discovery["declared"];
  readonly supplied: ReadonlyMap<Address, Marked<Attributes>>;
  readonly mistakes: Mistake[];
}

/** The value of `node` for people: a resource is shown as supplied or, until it is, as written. */
export function inspect(node: Node, context: Context): Marked {
  const shown = fromCue(show(node, context));
  // A provider's settings are read as written, so nothing has marked what is derived from them.
  const secrets = context.declared
    .flatMap(({ hosted }) => {
      if (hosted.tag.kind !== "provider") return [];
      const { value, sensitive } = showDeclared(hosted, { ...context, mistakes: [] });
      return sensitive.map((path) => valueAt(value, path)).filter((secret) => typeof secret === "string");
    })
    .filter((secret) => secret !== "");
  const echoes = pathsWhere(
    shown.value,
    (part) => typeof part === "string" && secrets.some((secret) => part.includes(secret)),
  );
  return { value: shown.value, sensitive: joined(shown.sensitive, echoes) };
}

function show(node: Node, context: Context): HostData {
  const hosted = node.hosted();
  if (hosted) return toCue(showDeclared(hosted, context));
  const kind = node.kind();
  if ((kind !== "struct" && kind !== "list") || !holdsNodes(node)) return exported(node, context);
  if (kind === "list") return node.children().map((child) => show(child, context));
  return new Map(node.children().map((child) => [String(child.path.at(-1)), show(child, context)]));
}

function holdsNodes(node: Node): boolean {
  return node.hosted() !== undefined || node.children().some(holdsNodes);
}

function exported(node: Node, { mistakes }: Context, omit?: (name: string) => boolean): HostData {
  const { value, problems } = node.export({ omit });
  mistakes.push(...problems);
  return problems.length > 0 ? null : value;
}

function showDeclared({ path, tag }: Hosted, context: Context): Marked {
  const node = nodeAt(context.root, path);
  const { value, sensitive } =
    context.supplied.get(addressOf(path)) ?? fromCue(node ? exported(node, context, isMeta) : null);
  if (tag.kind !== "output")
    return { value, sensitive: joined(sensitive, sensitivePaths(value, asType(tag.schema))) };
  const isSensitive = isAttributes(value) && (value.sensitive ?? false) !== false;
  return { value, sensitive: joined(sensitive, isSensitive ? [["value"]] : []) };
}

function sensitivePaths(value: Value, type: Type): Path[] {
  return partsOf(value).flatMap(([step, part]) => {
    const attribute = stepInto(type, step);
    if (!attribute || part === null) return [];
    if (attribute.sensitive || attribute.writeOnly) return [[step]];
    return sensitivePaths(part, attribute.type).map((path) => [step, ...path]);
  });
}

function pathsWhere(value: Value, holds: (part: Value) => boolean): Path[] {
  if (holds(value)) return [[]];
  return partsOf(value).flatMap(([step, part]) => pathsWhere(part, holds).map((path) => [step, ...path]));
}

function joined(paths: readonly Path[], more: readonly Path[]): Path[] {
  return [...paths, ...more.filter((path) => !paths.some((known) => startsWith(path, known)))];
}

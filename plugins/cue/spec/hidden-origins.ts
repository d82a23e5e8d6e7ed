import { isUnder, parseAddress, type Address } from "../../../kernel/index.ts";
import { isList, isStruct, type Data } from "../eval/data.ts";
import type { LoadedRoot } from "../load/loader.ts";
import type { Expr } from "../syntax/ast.ts";
import { labelName } from "../syntax/labels.ts";
import { walk, type Node } from "../syntax/walk.ts";

export type AddressTest = (address: Address) => boolean;

/**
 * Tells whether a `$from` that a deferred part keeps out of sight may name an address. Such a part cannot be
 * evaluated, so this goes by the text of every `$from` in a comprehension, a template, another package or an
 * embedded file. If one stands in plain data, which the part may merge in, every other `$from` counts too.
 */
export function hiddenOrigins({ main, packages }: LoadedRoot, isAnyInData: boolean): AddressTest {
  const declsOf = ({ files }: LoadedRoot["main"]) => files.flatMap(({ decls }) => decls);
  const unsure: Node[] = packages.filter((other) => other !== main).flatMap(declsOf);
  walk(declsOf(main), (node) => {
    if (!isAnyInData && isAlwaysInSight(node)) return true;
    unsure.push(node);
    return false;
  });

  const tests = packages
    .flatMap(({ predeclared }) => Object.values(predeclared).flatMap(originsIn))
    .map(names);
  walk(unsure, (node) => {
    if (node.kind === "field" && node.constraint === "regular" && labelName(node.label) === "$from")
      tests.push(mayName(node.value));
    return true;
  });
  return (address) => tests.some((test) => test(address));
}

function isAlwaysInSight(node: Node): boolean {
  if (node.kind === "binary") return node.operator === "&";
  if (node.kind !== "field") return ["struct", "list", "embedding", "paren"].includes(node.kind);
  const { label, constraint } = node;
  const isPlain = label.kind === "ident" ? !/^[_#]/.test(label.name) : label.kind === "string";
  return isPlain && constraint === "regular";
}

function originsIn(data: Data): string[] {
  if (isList(data)) return data.flatMap(originsIn);
  if (!isStruct(data)) return [];
  return [...data].flatMap(([name, field]) =>
    name === "$from" && typeof field === "string" ? field : originsIn(field),
  );
}

function names(origin: string): AddressTest {
  const group = parseAddress(origin);
  return (address) => group !== undefined && isUnder(address, group);
}

function mayName(origin: Expr): AddressTest {
  if (origin.kind === "string") return names(origin.value);
  // Whether a label is quoted depends on the part that is not known.
  const unquoted = (text: string) => text.replaceAll('"', "");
  const [first] = origin.kind === "interpolation" ? origin.parts : [];
  const prefix = first?.kind === "string" ? unquoted(first.value) : "";
  return (address) => unquoted(address).startsWith(prefix);
}

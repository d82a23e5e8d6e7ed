// The pieces of a root that a plan evaluates or leaves alone, each as a whole.

import { printOf } from "../../../../kernel/index.ts";
import { OUTSIDE } from "../../functions/host.ts";
import { formatKey, resourceAddress, type Key, type Mode } from "../../modules/addresses.ts";
import { referenceListOf } from "../../modules/blocks/arguments.ts";
import { resourceOf } from "../../modules/blocks/resources.ts";
import { attributesOf } from "../../modules/content.ts";
import type { Resource } from "../../modules/module.ts";
import type { Attribute, Block, Body, Item } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/problem.ts";
import { referencesIn, type Reference } from "../../syntax/references.ts";
import type { Span } from "../../syntax/source.ts";

export type Role =
  /** It is evaluated when it changes, or something that it reads does. */
  | "plain"
  /** It is always evaluated, for its conditions or for what it says of others, but tells its readers nothing new. */
  | "kept"
  /** It may give something new in any run. */
  | "volatile";

/** A local, or a block of the root that has a name. A module call stands for all that is inside it. */
export interface Unit {
  /** As references and addresses have it: `aws_vpc.main`, `local.tags`, `module.app`, or an output's bare name. */
  readonly name: string;
  readonly file: string;
  readonly print: string;
  readonly role: Role;
  /** The names that it refers to. Some may be no unit's. */
  readonly reads: readonly string[];
  /** How many resources it declared when it was last evaluated. */
  readonly size: number;
}

/** What one file of the root holds. */
export interface FileUnits {
  readonly digest: string;
  readonly units: readonly Unit[];
  /** The local names of the providers that its resources use. */
  readonly providers: readonly string[];
  /** It holds a part of the frame. */
  readonly isFrame: boolean;
}

const RESOURCES = ["resource", "data", "ephemeral"];
const PREFIXES: Partial<Record<string, string>> = {
  variable: "var.",
  module: "module.",
  check: "check.",
  output: "",
};
const LISTS = ["depends_on", "replace_triggered_by"];
const UNIT = /^(?:(?:data|ephemeral|resource)\.)?[^.[]+(?:\.[^.[]+)?/;
const INSTANCE = /^module\.[^.[]+\["(?:[^"\\]|\\.)*"\]/;

/** The same in a Windows checkout. */
export const textAt = ({ source, start, end }: Span): string =>
  source.text.slice(start, end).replaceAll("\r\n", "\n");

export const unitAt = (address: string): string => UNIT.exec(address)?.[0] ?? address;

/** Undefined unless it lies in an instance of a module call with `for_each`. */
export const instanceAt = (address: string): string | undefined => INSTANCE.exec(address)?.[0];

export const instanceNamed = (call: string, key: Key): string => call + formatKey(key);

export const itemsOf = (body: Body, report: Report): readonly Item[] => body.items(() => undefined, report);

/** The frame is all but the resources, outputs and locals. It is small, and always read. */
export const isFrame = (item: Item): boolean =>
  item.kind !== "block" || ![...RESOURCES, "output", "locals"].includes(item.type);

/** Undefined for a block with no name of its own, such as `terraform`, `provider` or `moved`. */
export function nameOfBlock({ type, labels: [first = "", second = ""] }: Block): string | undefined {
  if (RESOURCES.includes(type)) return resourceAddress(type as Mode, first, second);
  const prefix = PREFIXES[type];
  return prefix === undefined ? undefined : prefix + first;
}

export function namesOf(references: readonly Reference[]): string[] {
  return references.flatMap(({ root, steps: [first, second] }) => {
    if (typeof first !== "string") return [];
    if (["var", "local", "module"].includes(root)) return `${root}.${first}`;
    if (!RESOURCES.includes(root)) return resourceAddress("resource", root, first);
    return typeof second === "string" ? resourceAddress(root as Mode, first, second) : [];
  });
}

export function readsOf(item: Item, report: Report): string[] {
  if (item.kind === "block") return itemsOf(item.body, report).flatMap((inner) => readsOf(inner, report));
  // In these lists a reference may stand in quotes. A resource's own argument of such a name may be anything.
  const listed = LISTS.includes(item.name) ? referenceListOf(item, () => undefined) : [];
  return namesOf([...referencesIn(item.read()), ...listed]);
}

export function unitsIn(
  file: string,
  digest: string,
  body: Body,
  report: Report,
  print = printOf,
): FileUnits {
  const providers = new Set<string>();
  const unitOf = (name: string, item: Attribute | Block, role: Role): Unit => {
    const text = textAt(item);
    const reads = [...new Set(readsOf(item, report))];
    return { name, file, print: print(text), role: OUTSIDE.test(text) ? "volatile" : role, reads, size: 0 };
  };
  function roleOf(block: Block): Role {
    if (!RESOURCES.includes(block.type)) {
      const hasBlocks = itemsOf(block.body, report).some(({ kind }) => kind === "block");
      return block.type === "variable" || hasBlocks ? "kept" : "plain";
    }
    const resource = resourceOf(block, report);
    providers.add(resource.provider.name);
    return roleOfResource(resource);
  }

  const items = itemsOf(body, report);
  const units = items.flatMap((item): Unit[] => {
    if (item.kind !== "block") return [];
    if (item.type === "locals")
      return Array.from(attributesOf(item.body, "a locals block", report), ([name, local]) =>
        unitOf(`local.${name}`, local, "plain"),
      );
    const name = nameOfBlock(item);
    return name === undefined ? [] : [unitOf(name, item, roleOf(item))];
  });
  return { digest, units, providers: [...providers], isFrame: items.some(isFrame) };
}

/** `create_before_destroy` spreads to all that a resource reads. */
export function roleOfResource({ kind, lifecycle }: Resource): Role {
  if (kind !== "resource") return "volatile";
  const { createBeforeDestroy, preconditions, postconditions } = lifecycle;
  return createBeforeDestroy || preconditions.length + postconditions.length > 0 ? "kept" : "plain";
}

export const strongest = (roles: readonly Role[]): Role =>
  (["volatile", "kept"] as const).find((role) => roles.includes(role)) ?? "plain";

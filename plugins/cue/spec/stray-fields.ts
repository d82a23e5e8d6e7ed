/** The `$` fields outside nodes that would do nothing. */
import { distance } from "fastest-levenshtein";
import { suggest } from "../../../kernel/index.ts";
import type { LoadedRoot } from "../load/loader.ts";
import { labelName } from "../syntax/labels.ts";
import { walk, type Node as Syntax } from "../syntax/walk.ts";
import type { Fault } from "./conformance.ts";
import type { Groups } from "./groups.ts";
import { LIFECYCLE } from "./lifecycle.ts";
import { mistakeIn, type Mistake } from "./reporter.ts";
import { GROUP_FIELDS, isDirective, isMeta, nearest, type Node } from "./role.ts";
import { SETTINGS } from "./settings.ts";

/** Where the fields that a group does not take belong. */
const HOMES = new Map([
  ["$import", "on a resource"],
  ["$provisioners", "on a resource"],
  ["$version", "on a provider"],
  ["$settings", "at the top level"],
  ["$plugins", "at the top level"],
  ["$forget", "at the top level"],
]);

const KNOWN = [...GROUP_FIELDS, ...HOMES.keys()];

/** The names that the text of a spec refers to. Few specs are ever asked. */
export class Mentions {
  #found: Map<unknown, boolean> | undefined;

  constructor(private readonly loaded: LoadedRoot) {}

  has(name: unknown): boolean {
    return (this.#found ??= this.#search()).has(name);
  }

  /** Other than to select one of its fields. */
  takesWhole(name: unknown): boolean {
    return (this.#found ??= this.#search()).get(name) === true;
  }

  #search(): Map<unknown, boolean> {
    const found = new Map<unknown, boolean>();
    const selectedFrom = new Set<Syntax>();
    const decls = this.loaded.packages.flatMap(({ files }) => files.flatMap((file) => file.decls));
    walk(decls, (node) => {
      if (node.kind === "selector") selectedFrom.add(node.target);
      const name = nameIn(node);
      if (name !== undefined && !found.get(name)) found.set(name, !selectedFrom.has(node));
      return true;
    });
    return found;
  }
}

function nameIn(node: Syntax): string | undefined {
  if (node.kind === "ident") return node.name;
  if (node.kind === "index") return node.index.kind === "string" ? node.index.value : undefined;
  return node.kind === "selector" || (node.kind === "field" && node.alias)
    ? labelName(node.label)
    : undefined;
}

/** One that the spec refers to is the user's own variable or template, and one in data that is used is data. */
export function strayFields(fields: readonly Node[], groups: Groups, mentions: Mentions): Mistake[] {
  return fields.flatMap((field) => {
    const { label, path } = field;
    if (isDirective(label, path.length - 1)) {
      if (field.kind() === "list" || !holdsTemplate(field)) return [];
      const message = `${String(label)} is a field of pravo's own, and cannot name a resource`;
      return mistakeIn(field, { path: [], message, next: "Use another label." });
    }
    if (groups.has(path)) return [];
    const around = path.slice(0, -1);
    const isInGroup = groups.has(around);
    const fault = faultOf(field, isInGroup);
    if (!fault || mentions.has(label) || around.some((step) => isMeta(step) && mentions.has(step))) return [];
    if (!isInGroup && around.some((step) => mentions.takesWhole(step))) return [];
    return mistakeIn(field, { path: [], ...fault });
  });
}

/** A struct of nothing but a group's fields may be one that is switched off, unless its name is all but another's. */
export function misspeltHolders(
  fields: readonly Node[],
  root: Node,
  groups: Groups,
  mentions: Mentions,
): Mistake[] {
  const isGroupField = ({ label }: Node) => GROUP_FIELDS.includes(String(label));
  return fields.filter(isGroupField).flatMap((field) => {
    const path = field.path.slice(0, -1);
    if (groups.has(path) || !groups.has(path.slice(0, -1))) return [];
    const [holder, parent] = [nearest(root, path), nearest(root, path.slice(0, -1))];
    const name = holder.label;
    if (typeof name !== "string" || !holder.children().every(isGroupField)) return [];
    if (holder.isConditional() || parent.isConditional() || mentions.has(name)) return [];
    const others = parent.children().filter((other) => groups.has(other.path));
    const meant = others.map(({ label }) => String(label)).find((other) => isSlipFor(name, other));
    const message = `${String(field.label)} applies to nothing, since ${name} holds no resource`;
    return meant ? mistakeIn(field, { path: [], message, next: `Did you mean ${meant}?` }) : [];
  });
}

/** One letter apart, or with letters swapped. Names such as `db2` and `db_b` are a series, and no slip. */
function isSlipFor(name: string, other: string): boolean {
  const stem = (text: string) => text.replace(/\d|[-_].$/g, "");
  const letters = (text: string) => text.split("").sort().join("");
  if (name.length < 2 || stem(name) === stem(other)) return false;
  const edits = distance(name, other);
  return edits === 2
    ? letters(name) === letters(other)
    : edits === 1 && Math.max(name.length, other.length) > 2;
}

function faultOf(field: Node, isInGroup: boolean): Omit<Fault, "path"> | undefined {
  const name = String(field.label);
  const message = `${name} means nothing to pravo here`;
  if (!isMeta(name))
    return isInGroup && lacksDollar(field) ? { message, next: `Did you mean $${name}?` } : undefined;
  if (holdsTemplate(field)) {
    return {
      message: `what ${name} holds would never be created, since its name starts with $`,
      next: `To create it, quote the label: "${name}". For a template, use a hidden field.`,
    };
  }
  const home = HOMES.get(name);
  if (home) return { message, next: `Put it ${home}.` };
  const isNearMiss = KNOWN.some((known) => distance(name, known) <= known.length / 4);
  if (!isNearMiss && (field.isKey || !isInGroup)) return undefined;
  const next = `A group takes ${GROUP_FIELDS.join(", ")}. If this is data, quote the label or drop the $.`;
  return { message, next: suggest(name, KNOWN) ?? next };
}

/** Whether all that it holds is what the field with a `$` would take. */
function lacksDollar(field: Node): boolean {
  const parts = field.children();
  const fits = (part: Node) =>
    field.label === "depends_on"
      ? field.kind() === "list" && part.kind() !== "atom"
      : Object.hasOwn((field.label === "settings" ? SETTINGS : LIFECYCLE).attributes, String(part.label));
  return parts.length > 0 && parts.every(fits);
}

function holdsTemplate(node: Node): boolean {
  return !node.isReference() && (node.template() !== undefined || node.children().some(holdsTemplate));
}

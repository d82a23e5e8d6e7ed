import {
  decode,
  is,
  isAttributes,
  listOf,
  nullable,
  oneOf,
  optional,
  ROLES,
  shaped,
} from "../../kernel/index.ts";
import type { Member, Shape, Value } from "../../kernel/index.ts";

/** A move to another crypto suite. It comes with a new data key. */
export interface SuiteChange {
  readonly name: string;
  /** For each member's present key, the signed keys that give their next. */
  readonly members: Readonly<Record<string, string>>;
  /** The hash of each document, now that it is encrypted under the new data key. */
  readonly documents: Readonly<Record<string, string>>;
}

/** One decision of an admin. */
export interface Decision {
  /** In the first link alone. */
  readonly state?: { readonly lineage: string; readonly suite: string };
  /** Joins, or gets another role or other groups. */
  readonly member?: Member;
  /** The key of one who leaves. */
  readonly removed?: string;
  readonly suite?: SuiteChange;
  /** The data key, wrapped for each of these members' keys. */
  readonly keys?: Readonly<Record<string, string>>;
  /** Makes `keys` a new data key: the one before, encrypted under it. */
  readonly earlier?: string;
  /** Every object is under the current data key, and signed by a current member. */
  readonly settled?: true;
  /** The hash of what `ChainFile.documents` holds under this key. */
  readonly document?: { readonly key: string; readonly hash: string };
  /** Why, encrypted like an object. */
  readonly reason?: string;
  /** Names a rule that no other field shows, such as one in `document`, so that older clients refuse the state. */
  readonly rule?: string;
  /** The plugin that `rule` requires, or no longer does. */
  readonly plugin?: string;
}

export interface Link extends Decision {
  /** The hash of the text of the link before. */
  readonly previous: string | null;
  /** The admin's key. */
  readonly by: string;
  readonly time: string;
}

/** A link is kept as the very text that was signed, so that nothing unsigned can be read out of it. */
export interface SignedLink {
  readonly text: string;
  readonly signature: string;
}

export interface ChainFile {
  readonly links: readonly SignedLink[];
  /** What only admins may write, encrypted. It lives here so that it changes in one write with its link. */
  readonly documents: Readonly<Record<string, string>>;
}

const isTexts = (value: Value | undefined) => isAttributes(value) && is.strings(Object.values(value));

const LINK: Shape<Link> = {
  previous: nullable(is.string),
  by: is.string,
  time: is.time,
  state: optional(shaped<Link["state"] & object>({ lineage: is.string, suite: is.string })),
  member: optional(
    shaped<Member>({ name: is.string, key: is.string, role: oneOf(...ROLES), groups: optional(is.strings) }),
  ),
  removed: optional(is.string),
  suite: optional(shaped<SuiteChange>({ name: is.string, members: isTexts, documents: isTexts })),
  keys: optional(isTexts),
  earlier: optional(is.string),
  settled: optional(oneOf(true)),
  document: optional(shaped<Link["document"] & object>({ key: is.string, hash: is.string })),
  reason: optional(is.string),
  rule: optional(is.string),
  plugin: optional(is.string),
};

const CHAIN_FILE: Shape<ChainFile> = {
  links: listOf(shaped<SignedLink>({ text: is.string, signature: is.string })),
  documents: isTexts,
};

const NEWEST = 2;

/** All that a reader of format 1 knows. It would ignore any other field, and so must be made to refuse it. */
const FIRST_FORMAT = {
  link: "previous by time state member removed keys earlier settled document reason".split(" "),
  state: ["lineage", "suite"],
  member: ["name", "key", "role"],
  document: ["key", "hash"],
  roles: ["reader", "writer", "admin"],
};

/** The lowest that can hold the link, so that a team which uses nothing new can upgrade one machine at a time. */
function formatOf(link: Link): number {
  const fits = (part: object | undefined, fields: readonly string[]) =>
    Object.entries(part ?? {}).every(([field, value]) => value === undefined || fields.includes(field));
  const isFirst =
    fits(link, FIRST_FORMAT.link) &&
    (["state", "member", "document"] as const).every((part) => fits(link[part], FIRST_FORMAT[part])) &&
    (!link.member || FIRST_FORMAT.roles.includes(link.member.role));
  return isFirst ? 1 : NEWEST;
}

const formatIn = ({ text }: SignedLink) =>
  decode<{ format: number }>({ format: is.integer }, text, NEWEST).format;

export const decodeLink = ({ text }: SignedLink) => decode(LINK, text, NEWEST);
export const encodeLink = (link: Link) => JSON.stringify({ format: formatOf(link), ...link });

export const decodeChainFile = (body: Uint8Array) =>
  decode(CHAIN_FILE, new TextDecoder().decode(body), NEWEST);

/** It has the format of its newest link. That one is signed, so lowering this one gains nothing. */
export function encodeChainFile({ links, documents }: ChainFile): Buffer {
  const format = links.reduce((highest, link) => Math.max(highest, formatIn(link)), 1);
  return Buffer.from(`${JSON.stringify({ format, links, documents }, null, 2)}\n`);
}

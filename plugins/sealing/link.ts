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

/** One decision of an admin. */
export interface Decision {
  /** In the first link alone. */
  readonly state?: { readonly lineage: string; readonly suite: string };
  /** Joins, or gets another role. */
  readonly member?: Member;
  /** The key of one who leaves. */
  readonly removed?: string;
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
  member: optional(shaped<Member>({ name: is.string, key: is.string, role: oneOf(...ROLES) })),
  removed: optional(is.string),
  keys: optional(isTexts),
  earlier: optional(is.string),
  settled: optional(oneOf(true)),
  document: optional(shaped<Link["document"] & object>({ key: is.string, hash: is.string })),
  reason: optional(is.string),
};

const CHAIN_FILE: Shape<ChainFile> = {
  links: listOf(shaped<SignedLink>({ text: is.string, signature: is.string })),
  documents: isTexts,
};

export const decodeLink = ({ text }: SignedLink) => decode(LINK, text);
export const encodeLink = (link: Link) => JSON.stringify({ format: 1, ...link });

export const decodeChainFile = (body: Uint8Array) => decode(CHAIN_FILE, new TextDecoder().decode(body));
export const encodeChainFile = ({ links, documents }: ChainFile) =>
  Buffer.from(`${JSON.stringify({ format: 1, links, documents }, null, 2)}\n`);

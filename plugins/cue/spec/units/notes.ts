// What a package was made of when its resources were last compared with their records.

import { createRequire } from "node:module";

/** A unit with none is evaluated when it changes, or something that it uses does. */
export type Role =
  /** It is always evaluated, for what it says of others, but tells its users nothing new. */
  | "kept"
  /** It is kept, and is itself a provider. The kernel sees to what its settings mean for its resources. */
  | "provider"
  /** It may give something new in any run. */
  | "volatile";

/** Of one unit: its print, which is empty if it counts as edited in every run, how many resources it declared, and its role. */
export type Noted = readonly [name: string, print: string, size: number, role?: Role];

export interface Notes {
  readonly redefinesTypes: boolean;
  /** The digests of the package's files, by name. */
  readonly files: Readonly<Record<string, string | undefined>>;
  readonly units: readonly Noted[];
}

const { version } = createRequire(import.meta.url)("pravo/package.json") as { version: string };
/** Another release may evaluate the same text otherwise. */
const HEADER = `cue ${version}\n`;

export const packNotes = (notes: Notes): string => HEADER + JSON.stringify(notes);

/** Undefined if another release or language wrote them. */
export const unpackNotes = (text: string): Notes | undefined =>
  text.startsWith(HEADER) ? (JSON.parse(text.slice(HEADER.length)) as Notes) : undefined;

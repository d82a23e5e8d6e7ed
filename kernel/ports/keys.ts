import type { Address } from "../model/address.ts";
import { sha256 } from "../model/digest.ts";
import { FORMAT, OBJECTION_FORMAT, PLAN_FORMAT, RECORD_FORMAT, RULED_FORMAT } from "../model/format.ts";
import type { Role } from "./trust.ts";

export const META = "meta.json";
export const READS = "reads.json";
export const EARLIER_READS = "reads-earlier.json";
export const CACHE = "cache/";
export const INDEX = `${CACHE}index`;
export const SHARDS = `${CACHE}shards/`;
export const SETTLED = `${CACHE}settled`;
export const LOG_CHECK = `${CACHE}ledger`;

export const RESOURCES = "resources/";
export const OUTPUTS = "outputs/";
export const MARKS = "marks/";
export const EFFECTS = "effects/";
export const PLANS = "plans/";
export const CLAIMS = "claims/";
export const LATE = "late/";
export const LOG = "log/";
export const HISTORY = "history/";
export const PLUGINS = "plugins/";

const DOCUMENTS = [RESOURCES, OUTPUTS, MARKS, EFFECTS, PLANS, CLAIMS, LATE, LOG, HISTORY];

const isReadTimes = (key: string) => key === READS || key === EARLIER_READS;

/** Whether pravo keeps something that matters under this key. Other files may share a folder or a prefix. */
export function isObjectKey(key: string): boolean {
  if (key === META || isReadTimes(key) || key.startsWith(PLUGINS)) return true;
  return key.endsWith(".json") && DOCUMENTS.some((prefix) => key.startsWith(prefix));
}

/** Whether no record and no plan depends on what is under this key, or another read or run makes up for its loss. */
export function isDisposable(key: string): boolean {
  return isReadTimes(key) || [MARKS, EFFECTS, CLAIMS, HISTORY].some((prefix) => key.startsWith(prefix));
}

/** The version that `document` is written in. It is the lowest that older clients may safely be left to read. */
export function formatOf(
  key: string,
  document: Partial<Record<"rules" | "hasRejections" | "isArriving" | "kind" | "queries", unknown>>,
): number {
  if (key === META)
    return (document.rules ?? document.hasRejections ?? document.isArriving) ? RULED_FORMAT : FORMAT;
  if (key.startsWith(CLAIMS))
    return document.kind === "retirement" || document.queries ? RULED_FORMAT : FORMAT;
  if (key.startsWith(LOG))
    return document.kind === "begin" || document.kind === "end" ? FORMAT : OBJECTION_FORMAT;
  return formatAt(key);
}

/** The newest version of the format under this key. */
export function formatAt(key: string): number {
  if (key === META || key.startsWith(CLAIMS)) return RULED_FORMAT;
  if (key.startsWith(LOG)) return OBJECTION_FORMAT;
  if ([RESOURCES, OUTPUTS, LATE].some((prefix) => key.startsWith(prefix))) return RECORD_FORMAT;
  return key.startsWith(PLANS) && /\.(plan|meta)\.json$/.test(key) ? PLAN_FORMAT : FORMAT;
}

/** In a sealed state, the least role that may write under this key. */
export function roleToWrite(key: string): Role {
  if (isReadTimes(key) || key.startsWith(MARKS) || key.startsWith(PLANS)) return "reader";
  return key === META ? "admin" : "applier";
}

/** Leaves room in a 200-byte segment for a stamp and an extension. */
const LONGEST_NAME = 160;

/**
 * An address as part of a key. Capitals are escaped like all else, since some file systems ignore case.
 * Nothing decodes this: an object holds its own address.
 */
function nameOf(address: string): string {
  const name = address.replace(/[^a-z0-9_.-]/gu, (character) =>
    [...new TextEncoder().encode(character)].map((byte) => `~${byte.toString(16).padStart(2, "0")}`).join(""),
  );
  return name.length <= LONGEST_NAME
    ? name
    : `${name.slice(0, LONGEST_NAME - 34)}~~${sha256(address).slice(0, 32)}`;
}

export const resourceKey = (address: Address) => `${RESOURCES}${nameOf(address)}.json`;
export const outputKey = (address: Address) => `${OUTPUTS}${nameOf(address)}.json`;
export const markKey = (address: Address, stamp: string) => `${MARKS}${nameOf(address)}.${stamp}.json`;
export const effectsKey = (address: Address) => `${EFFECTS}${nameOf(address)}.json`;
export const pluginPrefix = (plugin: string) => `${PLUGINS}${nameOf(plugin)}/`;
export const claimKey = (id: string) => `${CLAIMS}${id}.json`;
export const lateKey = (id: string) => `${LATE}${id}.json`;
export const logKey = (sequence: number) => `${LOG}${String(sequence).padStart(10, "0")}.json`;

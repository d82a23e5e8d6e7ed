import { ensure } from "../model/collections.ts";
import { sha256 } from "../model/digest.ts";
import { FORMAT, OBJECTION_FORMAT, RECORD_FORMAT } from "../model/format.ts";
import { hasLongNumber, parseJson, toJson } from "../model/json.ts";
import type { BaseRecord, Resource } from "../model/record.ts";
import type { Versioned } from "./objects.ts";

const HEADER = `pravo index ${RECORD_FORMAT} `;
const PREAMBLE = "pravo cache ";

/** Before the entries, it spares every reader the search. */
const NO_LONG_NUMBER = " ";

/**
 * A provider is a fifth of a small record, and the same in thousands. So all but its first mention is the
 * position of that entry.
 */
type Entry = Versioned<
  BaseRecord & { readonly resource?: { provider: Resource["provider"] | number } | null }
>;

export function packIndex(records: readonly Entry[]): Uint8Array {
  const texts = new Map<unknown, string>();
  const firstWith = new Map<string, number>();
  const entries = records.map((entry, position): Entry => {
    const { key, version, data } = entry;
    if (!data.resource) return entry;
    const { provider } = data.resource;
    const text = ensure(texts, provider, () => JSON.stringify(provider));
    const first = ensure(firstWith, text, () => position);
    if (first === position) return entry;
    return { key, version, data: { ...data, resource: { ...data.resource, provider: first } } };
  });
  const json = toJson(entries);
  const text = hasLongNumber(json) ? json : NO_LONG_NUMBER + json;
  return new TextEncoder().encode(`${HEADER}${sha256(text)}\n${text}`);
}

/** A damaged index has no entries. */
export function unpackIndex(body: Uint8Array): readonly Versioned<BaseRecord>[] {
  const decoder = new TextDecoder();
  const lineEnd = body.indexOf(0x0a);
  const text = body.subarray(lineEnd + 1);
  if (decoder.decode(body.subarray(0, lineEnd)) !== HEADER + sha256(text)) return [];

  const json = decoder.decode(text);
  const entries = parseJson(json, !json.startsWith(NO_LONG_NUMBER)) as unknown as Entry[];
  for (const { data } of entries) {
    if (typeof data.resource?.provider !== "number") continue;
    const first = entries[data.resource.provider]?.data.resource;
    if (!first) return [];
    data.resource.provider = first.provider;
  }
  return entries;
}

/** One line of JSON before `rest`, and one hash over both. */
export function withPreamble(preamble: object, rest: Uint8Array, format = FORMAT): Uint8Array {
  const whole = Buffer.concat([Buffer.from(`${JSON.stringify(preamble)}\n`), rest]);
  return Buffer.concat([Buffer.from(`${PREAMBLE}${format} ${sha256(whole)}\n`), whole]);
}

/** A body that has none, or is damaged, comes back whole. */
export function withoutPreamble(body: Uint8Array): { preamble?: unknown; rest: Uint8Array } {
  const decoder = new TextDecoder();
  const start = body.indexOf(0x0a) + 1;
  const [header, whole] = [decoder.decode(body.subarray(0, start)), body.subarray(start)];
  const format = [FORMAT, OBJECTION_FORMAT].find((known) => header.startsWith(`${PREAMBLE}${known} `));
  if (!format || header !== `${PREAMBLE}${format} ${sha256(whole)}\n`) return { rest: body };
  const end = whole.indexOf(0x0a);
  return { preamble: JSON.parse(decoder.decode(whole.subarray(0, end))), rest: whole.subarray(end + 1) };
}

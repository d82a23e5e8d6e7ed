const MISLEADING = /(?![\n\t])[\p{Cc}\u00a0\u00ad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * Spells out, in every string, the characters that would hide or reorder what an approver reads. An address
 * has them only between quotes, where the escape means the same.
 */
export function parseLegibly(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown) =>
    typeof value === "string" ? value.replace(MISLEADING, escaped) : value,
  );
}

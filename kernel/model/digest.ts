import { hash } from "node:crypto";
import { toJson } from "./json.ts";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** Equal for equal data, whatever the order of its keys. */
export function digestOf(data: unknown): string {
  return sha256(toJson(data, { sorted: true }));
}

/** A short digest, for notes that keep one of each of thousands of texts. */
export function printOf(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 16);
}

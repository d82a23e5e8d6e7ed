import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

/** On every answer. A page may load and call only this server, run no inline code, and sit in no frame. */
export const PROTECTIONS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

export interface Refusal {
  readonly status: 401 | 403;
  readonly message: string;
}

/**
 * The token travels in the query of every request. A cookie would also go to each other server on this
 * machine, since cookies know no ports.
 */
export function refusalOf(
  { headers, method, socket }: IncomingMessage,
  query: URLSearchParams,
  token: string,
): Refusal | undefined {
  // Another site's name can be made to resolve to this machine.
  const own = ["127.0.0.1", "localhost"]
    .map((name) => new URL(`http://${name}:${socket.localPort ?? 0}`))
    .find(({ host }) => host === headers.host);
  if (!own)
    return { status: 403, message: "The viewer answers only at the address that pravo serve printed." };

  if (headers.origin === undefined ? method !== "GET" : headers.origin !== own.origin)
    return { status: 403, message: "The viewer answers only its own pages." };

  const [given, expected] = [Buffer.from(query.get("token") ?? ""), Buffer.from(token)];
  if (given.length === expected.length && timingSafeEqual(given, expected)) return undefined;
  return {
    status: 401,
    message: "Open the whole URL that pravo serve printed. Its token is new at each start.",
  };
}

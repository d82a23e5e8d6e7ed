const SECRET = "PRAVO_WEBHOOK_SECRET";
const SECRET_FORM = /^whsec_([A-Za-z0-9+/]+={0,2})$/;
const LEAST_KEY_BYTES = 24;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const TYPES = Object.entries({
  apply: ["succeeded", "failed", "interrupted"],
  plan: ["stored", "approved", "unapproved", "rejected"],
  drift: ["found"],
  member: ["added", "changed", "removed"],
  policy: ["added", "updated", "removed"],
  plugin: ["required", "unrequired"],
  state: ["sealed", "rekeyed", "retired", "reopened"],
}).flatMap(([family, types]) => [family, ...types.map((type) => `${family}.${type}`)]);

/** Where and how to post. An error quotes no setting, since a URL may hold a token. */
export function endpointOf({ url, events, attempts = 4, timeout = 15, backoff = 1, ...others }, env) {
  const [stray] = Object.keys(others);
  if (stray !== undefined)
    throw new Error(`${stray} is not a setting. They are url, events, attempts, timeout and backoff`);
  if (!Number.isInteger(attempts) || attempts < 1) throw new Error("attempts must be a whole number from 1");
  for (const [name, seconds] of Object.entries({ timeout, backoff })) {
    if (typeof seconds !== "number" || seconds <= 0 || seconds > 60)
      throw new Error(`${name} must be a number of seconds, above 0 and up to 60`);
  }
  if (events !== undefined && !(Array.isArray(events) && events.every((it) => typeof it === "string")))
    throw new Error('events must be a list such as ["apply", "drift.found"]');
  // A misspelt one would never be posted, and nobody would know.
  if (events?.some((type) => !TYPES.includes(type)))
    throw new Error(`events may hold only ${TYPES.join(", ")}`);

  return {
    url: urlOf(url),
    keys: keysOf(env[SECRET]),
    attempts,
    timeout: Math.ceil(timeout * 1000),
    backoff: backoff * 1000,
    wants: (type) => events?.some((wanted) => `${type}.`.startsWith(`${wanted}.`)) ?? true,
  };
}

function urlOf(text) {
  const url = typeof text === "string" ? URL.parse(text) : null;
  if (!url) throw new Error("url must be the URL to post to");
  if (url.username || url.password) throw new Error("url must hold no user name or password");
  if (url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.includes(url.hostname))) return url;
  throw new Error("url must start with https://, unless it names this machine");
}

/** There are two secrets while a new one takes the place of the old. */
function keysOf(secrets = "") {
  if (secrets.trim() === "") throw new Error(`${SECRET} is not set, and nothing is posted unsigned`);
  return secrets
    .trim()
    .split(/\s+/)
    .map((secret) => {
      const key = Buffer.from(SECRET_FORM.exec(secret)?.[1] ?? "", "base64");
      if (key.length >= LEAST_KEY_BYTES) return key;
      throw new Error(`${SECRET} must be whsec_ and then ${LEAST_KEY_BYTES} or more random bytes in base64`);
    });
}

// Follows the Standard Webhooks specification: https://www.standardwebhooks.com
import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const GONE = 410;
/** In milliseconds. A command does not wait for a receiver that asks for more. */
const LONGEST_PAUSE = 30_000;

export function signatureOf(keys, { id, timestamp, body }) {
  const sign = (key) => createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return keys.map((key) => `v1,${sign(key)}`).join(" ");
}

/** Posts until the receiver answers 2xx. Every attempt has the same id, so that the receiver can drop repeats. */
export async function deliver(endpoint, message, signal) {
  for (let attempt = 1; ; attempt++) {
    const failure = await tryOnce(endpoint, message, signal);
    if (!failure) return;
    const { problem, isFinal, retryAfter = 0 } = failure;
    if (isFinal || attempt === endpoint.attempts || retryAfter > LONGEST_PAUSE)
      throw new Error(`${endpoint.url.origin} ${problem}, on attempt ${attempt} of message ${message.id}`);
    // The jitter keeps many jobs from coming back at once.
    const pause = endpoint.backoff * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
    await sleep(Math.max(Math.min(pause, LONGEST_PAUSE), retryAfter), undefined, { signal });
  }
}

/** Undefined if the message was taken. */
async function tryOnce({ url, keys, timeout }, { id, body }, signal) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatureOf(keys, { id, timestamp, body }),
  };
  const late = AbortSignal.timeout(timeout);
  try {
    const request = { method: "POST", headers, body, redirect: "manual" };
    const response = await fetch(url, { ...request, signal: AbortSignal.any([signal, late]) });
    await response.body?.cancel().catch(() => undefined);
    const { ok, status } = response;
    if (ok) return undefined;
    const retryAfter = millisecondsIn(response.headers.get("retry-after"));
    return { problem: `answered ${status}`, isFinal: status < 400 || status === GONE, retryAfter };
  } catch (error) {
    signal.throwIfAborted();
    if (late.aborted) return { problem: "did not answer in time" };
    return {
      problem: `could not be reached (${error.cause?.code ?? error.cause?.message ?? error.message})`,
    };
  }
}

/** Retry-After is a number of seconds, or a date. */
function millisecondsIn(header) {
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

import { useEffect, useMemo, useState } from "preact/hooks";
import type { Notice, Trouble, Versions } from "../documents.ts";
import { href, type Query } from "./router.ts";
import { Signal, useSignal } from "./signal.ts";

const RETRY = 10_000;

const GONE: Notice = {
  summary: "The viewer does not answer.",
  next: 'Run "pravo serve" again, and open the URL that it prints.',
};

export const versions = new Signal<Versions>({ state: 0, runs: 0 });
export const connected = new Signal(true);
/** Counts the returns to this window, after which the checkout may be another. */
const returns = new Signal(0);

/** A hidden tab hangs up, so that the server stops asking the store for it. */
export function followServer(): void {
  let stream: EventSource | undefined;
  const reconnect = () => {
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource(href("/api/events"));
    stream.onerror = () => connected.set(false);
    stream.onmessage = ({ data }: MessageEvent<string>) => {
      connected.set(true);
      versions.set(JSON.parse(data) as Versions);
    };
  };
  document.addEventListener("visibilitychange", reconnect);
  addEventListener("focus", () => returns.set(returns.value + 1));
  reconnect();
}

export interface Answer<T> {
  readonly data?: T;
  readonly errors?: readonly Notice[];
  /** The answer to the query as it now is has yet to come. */
  readonly isAwaited?: boolean;
}

type Delivered<T> = Answer<T> & { readonly url?: string };

/**
 * Spells out, in every string, the characters that would hide or reorder what an approver reads. An address
 * has them only between quotes, where the escape means the same.
 */
function legible(_key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value.replace(
    /(?![\n\t])[\p{Cc}\u00a0\u00ad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

async function request<T>(url: string, method: "GET" | "POST"): Promise<Answer<T>> {
  try {
    const response = await fetch(url, { method });
    const body: unknown = JSON.parse(await response.text(), legible);
    return response.ok ? { data: body as T } : (body as Trouble);
  } catch {
    return { errors: [GONE] };
  }
}

export const post = (route: string, query: Query) => request(href(`/api/${route}`, query), "POST");

/**
 * Asks again whenever `subject` changes on the server. The last answer stays until the next comes, and
 * beside its errors, so that nothing flickers.
 */
export function useAnswer<T>(route: string, query: Query = {}, subject: keyof Versions = "state"): Answer<T> {
  const url = href(`/api/${route}`, query);
  const version = useSignal(versions)[subject];
  const returned = useSignal(returns);
  const [answer, setAnswer] = useState<Delivered<T>>({});
  const ask = useMemo(() => oneAtATime<T>((next) => setAnswer((last) => ({ data: last.data, ...next }))), []);

  useEffect(() => ask(url), [url, version, returned]);
  useEffect(() => {
    const timer = answer.errors && setTimeout(() => document.hidden || ask(url), RETRY);
    return () => clearTimeout(timer);
  }, [answer, url]);
  return { ...answer, isAwaited: answer.url !== url };
}

/** While a request is out, only the last one asked for waits. Answers come in order, and none to an earlier query. */
function oneAtATime<T>(deliver: (answer: Delivered<T>) => void): (url: string) => void {
  const waiting: string[] = [];
  let isBusy = false;
  async function drain() {
    isBusy = true;
    for (let url = waiting.pop(); url; url = waiting.pop()) {
      const answer = await request<T>(url, "GET");
      if ((waiting[0] ?? url) === url) deliver({ ...answer, url });
    }
    isBusy = false;
  }
  return (url) => {
    waiting[0] = url;
    if (!isBusy) void drain();
  };
}

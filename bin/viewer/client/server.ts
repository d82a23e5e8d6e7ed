import { useEffect, useMemo, useState } from "preact/hooks";
import type { Notice, Trouble } from "../documents.ts";
import { connection } from "./connection.ts";
import { parseLegibly } from "./legible.ts";
import { href, type Query } from "./router.ts";
import { Signal, useSignal } from "./signal.ts";

/** In milliseconds. */
const RETRY = 10_000;
const LATE = 5000;

const GONE: Notice = {
  summary: "The viewer does not answer.",
  next: 'Run "pravo serve" again, and open the URL that it prints.',
};

/** Counts the returns to this window, after which the checkout may be another. */
const returns = new Signal(0);
addEventListener("focus", () => returns.set(returns.value + 1));

export interface Answer<T> {
  readonly data?: T;
  readonly errors?: readonly Notice[];
  /** The answer to the query as it now is has yet to come. */
  readonly isAwaited?: boolean;
  /** A newer answer has been due for a while. */
  readonly isLate?: boolean;
}

type Delivered<T> = Answer<T> & { readonly url?: string };

async function request<T>(url: string, method: "GET" | "POST"): Promise<Answer<T>> {
  try {
    const response = await fetch(url, { method });
    const body = parseLegibly(await response.text());
    return response.ok ? { data: body as T } : (body as Trouble);
  } catch {
    return { errors: [GONE] };
  }
}

export const post = <T>(route: string, query: Query) => request<T>(href(`/api/${route}`, query), "POST");

/**
 * Asks again whenever `subject` changes on the server. The last answer stays until the next comes, and
 * beside its errors, so that nothing flickers.
 */
export function useAnswer<T>(
  route: string,
  query: Query = {},
  subject: "state" | "runs" = "state",
): Answer<T> {
  const url = href(`/api/${route}`, query);
  const { [subject]: version, loss } = useSignal(connection);
  const returned = useSignal(returns);
  const [answer, setAnswer] = useState<Delivered<T>>({});
  const ask = useMemo(
    () =>
      oneAtATime<T>(
        (next) => setAnswer((last) => ({ data: last.data, ...next })),
        () => setAnswer((last) => ({ ...last, isLate: true })),
      ),
    [],
  );

  useEffect(() => ask(url), [url, version, returned, !loss]);
  useEffect(() => {
    const timer = answer.errors && setTimeout(() => document.hidden || ask(url), RETRY);
    return () => clearTimeout(timer);
  }, [answer.errors, url]);
  return { ...answer, isAwaited: answer.url !== url };
}

/** While a request is out, only the last one asked for waits. Answers come in order, and none to an earlier query. */
function oneAtATime<T>(deliver: (answer: Delivered<T>) => void, onLate: () => void): (url: string) => void {
  const waiting: string[] = [];
  let isBusy = false;
  async function drain() {
    isBusy = true;
    for (let url = waiting.pop(); url; url = waiting.pop()) {
      const timer = setTimeout(onLate, LATE);
      const answer = await request<T>(url, "GET");
      clearTimeout(timer);
      if ((waiting[0] ?? url) === url) deliver({ ...answer, url });
    }
    isBusy = false;
  }
  return (url) => {
    waiting[0] = url;
    if (!isBusy) void drain();
  };
}

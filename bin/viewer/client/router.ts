import { markPlace, startAtTop } from "./place.ts";
import { Signal, useSignal } from "./signal.ts";

export type Query = Readonly<Record<string, string | number | null | undefined>>;

const here = new Signal(new URL(location.href));
const token = here.value.searchParams.get("token") ?? "";

/** Every URL carries the token, so a page survives a reload and opens in a new tab. */
export function href(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `${path}?${new URLSearchParams([...given, ["token", token]]).toString()}`;
}

export const planHref = (id: string) => href(`/plans/${encodeURIComponent(id)}`);
export const resourceHref = (addr: string) => href(`/estate/${encodeURIComponent(addr)}`);

/** This page, with some of its query changed. */
export function amended(changes: Query): string {
  const { pathname, searchParams } = here.value;
  return href(pathname, { ...Object.fromEntries(searchParams), token: null, ...changes });
}

/**
 * `from` is the link that leads there, to which Back then returns. With `data-afresh`, it leads to a new page though
 * only the query changes.
 */
export function navigate(
  to: string,
  { replace = false, from }: { replace?: boolean; from?: Element } = {},
): void {
  const { pathname } = here.value;
  if (replace) {
    history.replaceState(history.state, "", to);
  } else {
    markPlace(from);
    history.pushState(null, "", to);
  }
  here.set(new URL(location.href));
  if (location.pathname !== pathname || from?.hasAttribute("data-afresh")) startAtTop();
}

export const usePath = () => useSignal(here).pathname;

/** The named parts of this page's query. */
export function useQuery<Name extends string>(...names: Name[]): Record<Name, string | null> {
  const { searchParams } = useSignal(here);
  return Object.fromEntries(names.map((name) => [name, searchParams.get(name)])) as Record<
    Name,
    string | null
  >;
}

/** Lets ordinary links, in HTML or SVG, change the page without loading it again. */
export function followLinks(): void {
  addEventListener("popstate", () => here.set(new URL(location.href)));
  // Before a link's own handler can scroll away from the place.
  addEventListener(
    "click",
    (event) => {
      const from = (event.target instanceof Element && event.target.closest("a")) || undefined;
      const to = from?.getAttribute("href");
      if (!to?.startsWith("/") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      navigate(to, { from });
    },
    { capture: true },
  );
}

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

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  here.set(new URL(location.href));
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
  addEventListener("click", (event) => {
    const to = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined;
    if (!to?.startsWith("/") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  });
}

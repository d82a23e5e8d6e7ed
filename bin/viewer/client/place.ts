// Where the reader was on a page. The browser would restore that before the page has its data, so it is done here.

interface Place {
  readonly scrolled: number;
  /** The link that had the focus: which of those to its target, and how far below the top of the window. */
  readonly link?: { readonly to: string; readonly nth: number; readonly top: number };
}

/** Set from a return to a page until the reader does something there. */
let awaited: Place | undefined;

const linksTo = (to: string) => [
  ...document.querySelectorAll<HTMLElement | SVGElement>(`a[href="${CSS.escape(to)}"]`),
];

/** Keeps the place in this page's entry of the history. */
export function markPlace(focused = document.activeElement): void {
  const to = focused?.getAttribute("href");
  const link =
    focused && to
      ? {
          to,
          nth: linksTo(to).findIndex((each) => each === focused),
          top: focused.getBoundingClientRect().top,
        }
      : undefined;
  history.replaceState({ scrolled: scrollY, link } satisfies Place, "");
  awaited = undefined;
}

/** For whenever a part of the page has arrived. It goes by the link if it can, since the list may have changed. */
export function resumePlace(): void {
  if (!awaited) return;
  const { scrolled, link } = awaited;
  const found = link && linksTo(link.to)[link.nth];
  scrollTo(0, found ? scrollY + found.getBoundingClientRect().top - link.top : scrolled);
  (found ?? document.querySelector("main"))?.focus({ preventScroll: true });
}

/** A new page starts at its top, for the keyboard and a screen reader too. */
export function startAtTop(): void {
  document.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function followPlace(): void {
  history.scrollRestoration = "manual";
  awaited = (history.state as Place | null) ?? undefined;
  addEventListener("popstate", () => {
    // A link to a part of the page makes an entry with no place, and the browser scrolls there.
    awaited = (history.state as Place | null) ?? (location.hash ? undefined : { scrolled: 0 });
    resumePlace();
  });
  addEventListener("scrollend", () => awaited ?? markPlace());
  for (const act of ["keydown", "pointerdown", "wheel"])
    addEventListener(act, () => (awaited = undefined), { capture: true, passive: true });
}

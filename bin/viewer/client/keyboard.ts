const STEPS = new Map([
  ["j", 1],
  ["k", -1],
]);

/** `/` goes to the search, and `j` and `k` to the next and the previous item. All else is the browser's. */
export function followKeys(): void {
  addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const isTyping = target instanceof Element && target.closest("input, select, dialog");
    if (isTyping || ctrlKey || metaKey || altKey) return;

    const next =
      key === "/" ? document.querySelector<HTMLElement>("[type=search]") : itemAfter(STEPS.get(key));
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

const items = () => [...document.querySelectorAll<HTMLElement>("[data-item]")];

/** The first item after `element`, or inside it. */
export function itemFollowing(element: Element): HTMLElement | undefined {
  return items().find((item) => element.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING);
}

function itemAfter(step: number | undefined): HTMLElement | undefined {
  const focused = document.activeElement;
  if (step === undefined || !focused) return undefined;
  if (step > 0) return itemFollowing(focused);
  return items().findLast((item) => focused.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_PRECEDING);
}

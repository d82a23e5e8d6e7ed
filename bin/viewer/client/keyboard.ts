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

function itemAfter(step: number | undefined): HTMLElement | undefined {
  if (step === undefined) return undefined;
  const items = [...document.querySelectorAll<HTMLElement>("[data-item]")];
  return items[items.findIndex((item) => item === document.activeElement) + step];
}

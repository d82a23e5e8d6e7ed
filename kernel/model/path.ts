import type { Path } from "./value.ts";

// How plans and messages write the way to a part of a value: `tags.Name`, `rules[0]`, `labels."app.io"`.

const PLAIN_LABEL = /^[\p{L}$][\p{L}\p{Nd}_$]*$/u;
const STEP = /\[(\d+)\]|(?:^|\.)(?:("(?:[^"\\]|\\.)*")|([^."[\]]+))/gy;

export function formatPath(path: Path): string {
  return path
    .map((step, i) => {
      if (typeof step === "number") return `[${step}]`;
      return (i === 0 ? "" : ".") + (PLAIN_LABEL.test(step) ? step : JSON.stringify(step));
    })
    .join("");
}

/** Undefined unless `text` is a path. Quotes that a shell has eaten, as in `vpc-main`, need not be there. */
export function parsePath(text: string): Path | undefined {
  const steps = [...text.matchAll(STEP)];
  if (steps.length === 0 || steps.reduce((sum, [step]) => sum + step.length, 0) < text.length)
    return undefined;
  try {
    return steps.map(
      ([, index, quoted, plain]) => plain ?? (quoted ? (JSON.parse(quoted) as string) : Number(index)),
    );
  } catch {
    return undefined;
  }
}

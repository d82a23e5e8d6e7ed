/**
 * The labels of a part that has not been expanded. In `for k, v in all {if v.up {"dns-\(k)": …}}` each guard
 * bears on one field, and knowing which keeps thousands of guards from each bearing on thousands.
 */
import { UNKNOWN } from "./data.ts";
import { evaluate } from "./evaluate.ts";
import { type Expr, isScalar } from "./expr.ts";
import { Failure } from "./failure.ts";
import type { Label } from "./labels.ts";
import { type Source, subexpressions } from "./syntactic.ts";
import { Env } from "./vertex.ts";

/**
 * The value of a computed label, if it is made only of the variables of `for` clauses that have been run, and
 * else unknown. Undefined if it fails, which it may not once the structs that it looks into are finished.
 */
export function foreseenLabel(source: Source): string | typeof UNKNOWN | undefined {
  if (!usesOnlyVariables(source)) return UNKNOWN;
  let { env } = source;
  for (let level = source.unborn ?? 0; level > 0; level--) env = new Env(env, env.vertex, env.origin);
  const [label, trace] = env.vertex.machine.apart(() => evaluate(source.expr, env));
  if (label instanceof Failure) return undefined;
  return typeof label === "string" && !trace ? label : UNKNOWN;
}

function usesOnlyVariables(source: Source): boolean {
  const { expr, unborn = 0 } = source;
  if (expr.op === "key" || expr.op === "element") return expr.up >= unborn;
  return (isScalar(expr) || expr.op === "select") && subexpressions(source).every(usesOnlyVariables);
}

/** The fields that some sources can add to. */
export interface Outlook {
  readonly labels: Set<Label>;
  /** The computed labels that cannot be told until the sources are expanded. */
  readonly unforeseen: Expr[];
}

/** Undefined if they may add to others, as a pattern or an embedded reference may. */
export function outlookOf(sources: readonly Source[]): Outlook | undefined {
  const outlook: Outlook = { labels: new Set(), unforeseen: [] };
  return sources.every((source) => foresee(source, outlook)) ? outlook : undefined;
}

function foresee(source: Source, outlook: Outlook): boolean {
  const { expr, env, unborn = 0 } = source;
  switch (expr.op) {
    case "dynamic": {
      const label = foreseenLabel({ expr: expr.label, env, unborn });
      if (label === undefined) return false;
      if (label === UNKNOWN) outlook.unforeseen.push(expr.label);
      else outlook.labels.add(label);
      return true;
    }
    case "comprehension":
      return subexpressions(source)
        .slice(-1)
        .every((body) => foresee(body, outlook));
    case "struct":
      for (const { label } of expr.fields) outlook.labels.add(label);
      for (const label of expr.optional.keys()) outlook.labels.add(label);
      return [...expr.computed, ...expr.embedded].every((each) =>
        foresee({ expr: each, env, unborn: unborn + 1 }, outlook),
      );
    default:
      return isScalar(expr);
  }
}

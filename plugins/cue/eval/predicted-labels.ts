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
export function predictLabel(source: Source): string | typeof UNKNOWN | undefined {
  if (!usesOnlyVariables(source)) return UNKNOWN;
  let { env } = source;
  for (let level = source.unborn ?? 0; level > 0; level--) env = new Env(env, env.vertex, env.derivation);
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
export interface PredictedLabels {
  readonly labels: Set<Label>;
  /** The computed labels that cannot be told until the sources are expanded. */
  readonly unpredictable: Expr[];
}

/** Undefined if they may add to others, as a pattern or an embedded reference may. */
export function predictLabels(sources: readonly Source[]): PredictedLabels | undefined {
  const predicted: PredictedLabels = { labels: new Set(), unpredictable: [] };
  return sources.every((source) => collectLabels(source, predicted)) ? predicted : undefined;
}

function collectLabels(source: Source, predicted: PredictedLabels): boolean {
  const { expr, env, unborn = 0 } = source;
  switch (expr.op) {
    case "dynamic": {
      const label = predictLabel({ expr: expr.label, env, unborn });
      if (label === undefined) return false;
      if (label === UNKNOWN) predicted.unpredictable.push(expr.label);
      else predicted.labels.add(label);
      return true;
    }
    case "comprehension":
      return subexpressions(source)
        .slice(-1)
        .every((body) => collectLabels(body, predicted));
    case "struct":
      for (const { label } of expr.fields) predicted.labels.add(label);
      for (const label of expr.optional.keys()) predicted.labels.add(label);
      return [...expr.computed, ...expr.embedded].every((each) =>
        collectLabels({ expr: each, env, unborn: unborn + 1 }, predicted),
      );
    default:
      return isScalar(expr);
  }
}

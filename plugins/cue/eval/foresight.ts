/**
 * The labels of a part that has not been expanded. In `for k, v in all {if v.up {"dns-\(k)": …}}` each guard
 * bears on one field, and knowing which keeps thousands of guards from each bearing on thousands.
 */
import { evaluate } from "./evaluate.ts";
import { isScalar } from "./expr.ts";
import type { Label } from "./labels.ts";
import { type Source, subexpressions } from "./syntactic.ts";
import { Env } from "./vertex.ts";

/** The value of a computed label, if it is made only of the variables of `for` clauses that have been run. */
export function foreseenLabel(source: Source): string | undefined {
  if (!usesOnlyVariables(source)) return undefined;
  let { env } = source;
  for (let level = source.unborn ?? 0; level > 0; level--) env = new Env(env, env.vertex, env.origin);
  const [label, trace] = env.vertex.machine.apart(() => evaluate(source.expr, env));
  return typeof label === "string" && !trace ? label : undefined;
}

function usesOnlyVariables(source: Source): boolean {
  const { expr, unborn = 0 } = source;
  if (expr.op === "key" || expr.op === "element") return expr.up >= unborn;
  return (isScalar(expr) || expr.op === "select") && subexpressions(source).every(usesOnlyVariables);
}

function foreseenLabels(source: Source): Label[] | undefined {
  const { expr, env, unborn = 0 } = source;
  if (isScalar(expr)) return [];
  switch (expr.op) {
    case "dynamic": {
      const label = foreseenLabel({ expr: expr.label, env, unborn });
      return label === undefined ? undefined : [label];
    }
    case "comprehension":
      return labelsIn(subexpressions(source).slice(-1));
    case "struct": {
      const inner = labelsIn(
        [...expr.computed, ...expr.embedded].map((each) => ({ expr: each, env, unborn: unborn + 1 })),
      );
      return inner && [...expr.fields.map(({ label }) => label), ...expr.optional.keys(), ...inner];
    }
    default:
      return undefined;
  }
}

/** Every label that the sources can add to, or undefined if that cannot be told. */
export function labelsIn(sources: readonly Source[]): Label[] | undefined {
  const named = sources.map(foreseenLabels);
  return named.every((labels) => labels !== undefined) ? named.flat() : undefined;
}

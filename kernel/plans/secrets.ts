import { fromPlanned } from "../model/planned.ts";
import type { Redactor } from "../model/redactor.ts";
import { sidesOf, visibleChanges } from "./documents.ts";
import type { Plan } from "./plan.ts";

/** A plan that another run made holds secrets which are in no record yet, and a policy may quote them. */
export function learnSecrets(redactor: Redactor, plan: Plan): void {
  const values = [
    ...visibleChanges(plan).flatMap((change) => [
      ...Object.values(sidesOf(change)),
      "config" in change ? fromPlanned(change.config) : undefined,
    ]),
    ...plan.outputs.flatMap(({ before, after }) => [before, after && fromPlanned(after)]),
    ...Object.values(plan.data),
  ];
  for (const marked of values) if (marked) redactor.learn(marked);
}

// Preconditions, postconditions, validations and `check` blocks.

import type { Address, CheckResult } from "../../../kernel/index.ts";
import { within } from "../modules/addresses.ts";
import { problemsOf, unlessFailing } from "../modules/cells.ts";
import { Mistake } from "../syntax/problem.ts";
import type { Discovery, Subject } from "./discovery.ts";
import { verdictOf, type Verdict } from "./instances/conditions.ts";
import type { ModuleInstance } from "./instances/module.ts";
import type { Reporter } from "./reporter.ts";

/** Undefined if it has no such conditions. */
export function verdictOn(subject: Subject, moment: "before" | "after"): Verdict | undefined {
  if (subject.kind === "provider") return undefined;
  if (subject.kind === "output") {
    const { output, module } = subject;
    return moment === "before" && output.preconditions.length > 0 ? module.verdictOn(output) : undefined;
  }
  const { instance } = subject;
  const { preconditions, postconditions } = instance.resource.lifecycle;
  if (moment === "before")
    return preconditions.length > 0
      ? verdictOf(preconditions, instance.slot.scope, "a precondition failed")
      : undefined;
  return postconditions.length > 0
    ? verdictOf(postconditions, instance.scopeWithSelf(), "a postcondition failed")
    : undefined;
}

/** A precondition is there to explain a value that cannot be evaluated, so its failure is told in place of that. */
export function behindPreconditions<T>(subject: Subject, evaluate: () => T): T {
  try {
    return evaluate();
  } catch (error) {
    const { failures = [] } = unlessFailing(() => verdictOn(subject, "before")) ?? {};
    throw new Mistake(failures.length > 0 ? failures : problemsOf(error));
  }
}

export function checkResults({ subjects, modules }: Discovery, reporter: Reporter): CheckResult[] {
  function resultOf(address: string, judge: () => (Verdict | undefined)[], isAdvisory?: true): CheckResult[] {
    const verdicts = judged(judge);
    if (verdicts.length === 0) return [];
    const failures = verdicts
      .flatMap((verdict) => verdict.failures)
      .map((problem) => reporter.diagnostic(problem, address as Address));
    const status =
      failures.length > 0 ? "fail" : verdicts.every(({ isSettled }) => isSettled) ? "pass" : "unknown";
    return [{ address, status, failures, ...(isAdvisory && { isAdvisory }) }];
  }

  function resultsIn(instance: ModuleInstance): CheckResult[] {
    const { address, module, caller, scope } = instance;
    const variables = [...module.variables.values()].filter(({ validations }) => validations.length > 0);
    const outputs = [...module.outputs.values()].filter(
      ({ preconditions }) => caller && preconditions.length > 0,
    );
    return [
      ...variables.flatMap((variable) =>
        resultOf(within(address, `var.${variable.name}`), () => [instance.verdictOn(variable)]),
      ),
      ...outputs.flatMap((output) =>
        resultOf(within(address, `output.${output.name}`), () => [instance.verdictOn(output)]),
      ),
      ...module.checks.flatMap(({ name, assertions }) =>
        resultOf(
          within(address, `check.${name}`),
          () => [verdictOf(assertions, scope, "an assertion failed")],
          true,
        ),
      ),
    ];
  }

  return [
    ...[...subjects].flatMap(([address, subject]) =>
      resultOf(subject.kind === "output" ? `output.${address}` : address, () => [
        verdictOn(subject, "before"),
        verdictOn(subject, "after"),
      ]),
    ),
    ...modules.flatMap(resultsIn),
  ];
}

/** A condition that cannot be evaluated has failed. */
function judged(judge: () => (Verdict | undefined)[]): Verdict[] {
  try {
    return judge().filter((verdict) => verdict !== undefined);
  } catch (error) {
    return [{ failures: problemsOf(error), isSettled: true }];
  }
}

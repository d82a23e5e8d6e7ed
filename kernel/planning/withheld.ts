import type { Diagnostic } from "../model/diagnostics.ts";
import { formatPath } from "../model/path.ts";
import type { Draft } from "../model/plan/change.ts";
import type { Resource } from "../model/record.ts";
import { leavesOf, secretPaths } from "../model/secrets/sensitivity.ts";
import { isWhollyKnown, startsWith, valueAt, type Value } from "../model/value.ts";
import type { Evaluated } from "../ports/spec.ts";

/**
 * A spec that was written for an imported object ignores the secrets that it could not be told. A new object
 * would get a blank for each, and the plan, which masks them, would not show it.
 */
export function withheldSecret(
  { action, address }: Draft,
  declared: Evaluated | undefined,
  recorded: Resource | undefined,
): Diagnostic | undefined {
  if ((action !== "create" && action !== "replace") || !declared || !recorded?.origin) return undefined;
  const path = secretPaths(recorded).find(
    (secret) =>
      declared.lifecycle.ignoreChanges?.some((ignored) => startsWith(secret, ignored)) &&
      !isBlank(valueAt(recorded.attributes, secret)) &&
      isBlank(valueAt(declared.config.value, secret)),
  );
  return (
    path && {
      address,
      summary: `the plan would create it anew with a blank ${formatPath(path)}, a secret that was not imported into the spec`,
      next: 'Set the variable that the spec reads it from, or give it a value there; if a blank is meant, take it out of ignore_changes. "pravo state show --show-sensitive" prints the old one.',
    }
  );
}

function isBlank(value: Value = null): boolean {
  return isWhollyKnown(value) && leavesOf(value).every(({ text }) => text === "0");
}

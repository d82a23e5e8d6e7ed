import { markedOf, type Resource } from "../model/record.ts";
import { distinctPaths, secretsOf } from "../model/sensitivity.ts";
import { startsWith } from "../model/value.ts";
import type { Declaration } from "./declaration.ts";

/** What `ignore_changes` keeps of an object stays a secret if it was one, whatever the spec now has in its place. */
export function keepingSecrets(declaration: Declaration, prior: Resource | null): Declaration {
  const { lifecycle, shown, secrets } = declaration;
  if (!prior || !lifecycle.ignoreChanges) return declaration;
  const kept = lifecycle.ignoreChanges.flatMap((ignored) =>
    prior.sensitive.flatMap((secret) => {
      if (startsWith(secret, ignored)) return [secret];
      return startsWith(ignored, secret) ? [ignored] : [];
    }),
  );
  return {
    ...declaration,
    shown: { ...shown, sensitive: distinctPaths([...shown.sensitive, ...kept]) },
    secrets: [...secrets, ...secretsOf({ ...markedOf(prior), sensitive: kept })],
  };
}

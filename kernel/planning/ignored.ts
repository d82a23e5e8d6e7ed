import { markedOf, type Resource } from "../model/record.ts";
import { joined, marksOf, secretPaths, secretsOf } from "../model/secrets/sensitivity.ts";
import { startsWith, type Path } from "../model/value.ts";
import type { Declaration } from "./declaration.ts";

/**
 * What an object keeps stays masked if it was, whatever the spec now has: a value under `ignore_changes`, or an id
 * that holds the secret from before a rotation.
 */
export function keepingSecrets(declaration: Declaration, prior: Resource | null): Declaration {
  if (!prior || prior.sensitive.length === 0) return declaration;
  const { lifecycle, shown, secrets } = declaration;
  const kept = (paths: readonly Path[] = []) =>
    (lifecycle.ignoreChanges ?? []).flatMap((ignored) =>
      paths.flatMap((secret) => {
        if (startsWith(secret, ignored)) return [secret];
        return startsWith(ignored, secret) ? [ignored] : [];
      }),
    );
  return {
    ...declaration,
    shown: joined(shown, marksOf(kept(secretPaths(prior)), kept(prior.echoes))),
    secrets: { ...secrets, former: secretsOf(markedOf(prior)) },
  };
}

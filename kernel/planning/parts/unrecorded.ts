import type { Address } from "../../model/address.ts";
import { markedOf } from "../../model/record.ts";
import { DISTINCTIVE, Finder } from "../../model/secrets/finder.ts";
import { secretsOf } from "../../model/secrets/sensitivity.ts";
import type { Unrecorded } from "../../ports/spec.ts";
import type { PlanContext } from "../context.ts";
import type { SpecGraph } from "../spec-graph.ts";

/** The secrets that the spec gives one node, and that its record, if it has one, does not hold. */
export function unrecordedOf(address: Address, graph: SpecGraph, { snapshot, connections }: PlanContext) {
  const [node, resource] = [graph.nodes.get(address), snapshot.resources.get(address)];
  if (!node || node.kind === "output") return [];
  const recorded = new Set(resource && secretsOf(markedOf(resource)));
  const given = secretsOf(connections.withSecrets(node, graph.latest(address).config));
  return given.filter((secret) => !recorded.has(secret));
}

export function searchFor(secrets: readonly string[]): Unrecorded {
  const finder = new Finder();
  for (const secret of new Set(secrets)) {
    // A short one counts only as a whole string, since it is a part of too many others.
    if (secret.length >= DISTINCTIVE) finder.addSecret(secret);
    else if (secret) finder.add(JSON.stringify(secret));
  }
  return {
    areIn: (text) => !finder.isEmpty && finder.isIn(text),
    areMadeOf: (input) =>
      input !== "" &&
      (finder.isIn(JSON.stringify(input)) ||
        (input.length >= DISTINCTIVE && secrets.some((secret) => secret.includes(input)))),
  };
}

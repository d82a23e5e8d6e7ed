import { sortedSet } from "../model/collections.ts";
import { listSome } from "../model/words.ts";
import type { Inputs } from "../model/plan/plan.ts";

/** How this checkout differs from the one that a plan was made in. */
export function inputChanges(planned: Inputs, current: Inputs): string[] {
  const files = compare(planned.files, current.files).map(([path, was, is]) => {
    if (was === undefined) return `${path} was added`;
    return is === undefined ? `${path} was removed` : `${path} changed`;
  });
  for (const path of current.edited ?? []) files.push(`${path} changed`);
  return [
    ...(files.length > 0 ? [`the configuration changed since the plan was made (${listSome(files)})`] : []),
    ...compare(planned.providers, current.providers).map(providerChange),
  ];
}

/** The changes that go beyond the spec's files. A provider that only one of the two uses comes with those. */
export function versionChanges(planned: Inputs, current: Inputs): string[] {
  return compare(planned.providers, current.providers)
    .filter(([, was, is]) => was !== undefined && is !== undefined)
    .map(providerChange);
}

type Difference = readonly [name: string, was?: string, is?: string];

function providerChange([source, was = "none", is = "none"]: Difference): string {
  return `the provider ${source} changed since the plan was made (${was}, now ${is})`;
}

function compare(before: Inputs["files"], after: Inputs["files"]): Difference[] {
  return sortedSet([...Object.keys(before), ...Object.keys(after)])
    .map((name) => [name, before[name], after[name]] as const)
    .filter(([, was, is]) => was !== is);
}

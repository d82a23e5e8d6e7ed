import { ensure, type Path } from "../../../../kernel/host.ts";
import { formatModule, Names, type Key, type TfAddress } from "../addresses.ts";
import { toIdentifier } from "./cue.ts";

/**
 * Where each instance stands in the spec: at its Terraform address, as nearly as CUE allows. A `count` is a
 * list, or a struct keyed by number if it has gaps.
 */
export function layOut(addresses: readonly TfAddress[]): (address: TfAddress) => Path {
  const keys = new Map<string, Set<Key | undefined>>();
  for (const address of addresses)
    for (const { group, key } of levelsOf(address)) ensure(keys, group, () => new Set()).add(key);
  const steps = new Map([...keys].map(([group, held]) => [group, stepsFor([...held])]));

  // References start with the first label, so it must be an identifier.
  const tops = new Names(["module", "pravo", "json"]);
  const topLabels = new Map<string, string>();
  return (address) =>
    levelsOf(address).flatMap(({ group, kind, name, key }, depth) => {
      const isTopType = depth === 0 && address.module.length === 0;
      const label = isTopType ? ensure(topLabels, kind, () => tops.take(toIdentifier(kind))) : kind;
      const step = steps.get(group)?.get(key);
      return step === undefined ? [label, name] : [label, name, step];
    });
}

function levelsOf({ module, ...own }: TfAddress) {
  const levels = [...module.map((step) => ({ ...step, kind: "module" })), { ...own, kind: own.type }];
  return levels.map((level, depth) => ({
    ...level,
    group: `${formatModule(module.slice(0, depth))} ${level.kind}.${level.name}`,
  }));
}

function stepsFor(keys: readonly (Key | undefined)[]): Map<Key | undefined, Key | undefined> {
  const isList = keys.every((key) => typeof key === "number" && key < keys.length);
  const labels = new Names(keys.map(String));
  // Written without quotes, a label that starts with $ holds no resource.
  const labelOf = (key: string) => (key.startsWith("$") ? labels.take(`_${key}`) : key);
  return new Map(keys.map((key) => [key, isList || key === undefined ? key : labelOf(String(key))]));
}

import { ensure } from "../collections.ts";
import { ExactNumber } from "../number.ts";
import { byFirstStep, coversWhole, replaceAt } from "../planned.ts";
import type { Block, Nested, Type } from "../schema.ts";
import { isInSetOrder } from "../sets.ts";
import {
  attributeOf,
  holdsOneObject,
  isComputedOnly,
  isNested,
  isSet,
  typeOfObject,
  typeOfPart,
} from "../types.ts";
import { equal, isAttributes, isList, partOf, partsOf, startsWith, valueAt } from "../value.ts";
import type { Attributes, Marked, Marks, Path, Value } from "../value.ts";

type Flag = "sensitive" | "writeOnly";

const blocksWith = { sensitive: new WeakMap<object, boolean>(), writeOnly: new WeakMap<object, boolean>() };

/** Most types have no secret at all, and then no value of theirs needs searching. */
function hasFlag({ attributes }: Block, flag: Flag): boolean {
  return ensure(blocksWith[flag], attributes, () =>
    Object.values(attributes).some(
      ({ type, [flag]: isFlagged }) => isFlagged || (isNested(type) && hasFlag(type, flag)),
    ),
  );
}

/** The parts of `value` that are set and whose attribute has this flag. */
export function flagged(block: Block, value: Value, flag: Flag): Path[] {
  const found: Path[] = [];
  if (!hasFlag(block, flag)) return found;
  for (const [name, part] of partsOf(value)) {
    const attribute = attributeOf(block, name);
    if (!attribute || part === null) continue;
    if (attribute[flag]) {
      found.push([name]);
    } else if (isNested(attribute.type)) {
      for (const [steps, object] of objectsOf(attribute.type, part)) {
        for (const path of flagged(attribute.type, object, flag)) found.push([name, ...steps, ...path]);
      }
    }
  }
  return found;
}

function objectsOf(nested: Nested, value: Value): [Path, Value][] {
  return holdsOneObject(nested) ? [[[], value]] : partsOf(value).map(([step, object]) => [[step], object]);
}

/** `config` as it may be stored and shown: what the schema calls secret is marked, and what is write-only is gone. */
export function storable(schema: Block, config: Marked<Attributes>): Marked<Attributes> {
  const value = replaceAt(config.value, flagged(schema, config.value, "writeOnly"), () => null) as Attributes;
  return { value, ...withSecretsAt(config, flagged(schema, value, "sensitive")) };
}

/** Marks an object that another tool recorded: what its schema calls secret, what came from a secret, and copies of either. */
export function markResult(
  schema: Block,
  value: Attributes,
  fromConfig: readonly Path[],
): Marked<Attributes> {
  const secret = secretsIn(schema, value, fromConfig);
  return { value, sensitive: distinctPaths([...secret, ...copies(schema, value, secret)]) };
}

/** The parts of a provider's answer that its schema calls secret, or that were given as secrets. */
export function secretsIn(schema: Block, value: Attributes, fromConfig: readonly Path[]): Path[] {
  const secret = [
    ...flagged(schema, value, "sensitive"),
    ...fromConfig.map((path) => outsideSets(typeOfObject(schema), path)),
  ];
  return [...secret, ...mirrors(schema, value, secret)];
}

/** The paths that are secret by where they came from. */
export function secretPaths({ sensitive, echoes }: Marks): readonly Path[] {
  if (!echoes) return sensitive;
  const echoed = new Set(echoes.map(keyOf));
  return sensitive.filter((path) => !echoed.has(keyOf(path)));
}

/** Where an echo and a secret overlap, all of both is secret. */
export function marksOf(secret: readonly Path[], echoes: readonly Path[] = []): Marks {
  const sensitive = distinctPaths([...secret, ...echoes]);
  if (echoes.length === 0) return { sensitive, echoes: undefined };
  const around = new Set(
    secret.flatMap((path) => [[], ...path.map((_, i) => path.slice(0, i + 1))].map(keyOf)),
  );
  const only = sensitive.filter((path) => !around.has(keyOf(path)));
  return { sensitive, echoes: only.length > 0 ? only : undefined };
}

export const withSecretsAt = (marks: Marks, paths: readonly Path[]) =>
  marksOf([...secretPaths(marks), ...paths], marks.echoes);

/** `marked`, with `more` marks. */
export function joined<T extends Marks>(marked: T, more: Marks): T {
  const echoes = [...(marked.echoes ?? []), ...(more.echoes ?? [])];
  return { ...marked, ...marksOf([...secretPaths(marked), ...secretPaths(more)], echoes) };
}

export function isMasked({ sensitive }: Marks, path: Path): boolean {
  return sensitive.some((mask) => startsWith(path, mask));
}

export function marksWhere(marks: Marks, isKept: (path: Path) => boolean): Marks {
  return marksOf(secretPaths(marks).filter(isKept), marks.echoes?.filter(isKept));
}

/** `paths` as they may be shown. The keys in a secret are secret too, so a path ends where one begins. */
export function upToSecrets(paths: readonly Path[], ...sides: (Marks | undefined)[]): readonly Path[] {
  const hidden = new Set(sides.flatMap((side) => side?.sensitive.map(keyOf) ?? []));
  if (hidden.size === 0) return paths;
  const cut = paths.map((path) => {
    const length = path.findIndex((_, i) => hidden.has(keyOf(path.slice(0, i))));
    return length < 0 ? path : path.slice(0, length);
  });
  return [...new Map(cut.map((path) => [keyOf(path), path])).values()];
}

/** The part at `path`, with its own marks. */
export function partAt({ value, sensitive, echoes }: Marked, path: Path): Marked {
  const inside = (paths: readonly Path[]) =>
    paths.flatMap((other) =>
      startsWith(other, path) || startsWith(path, other) ? [other.slice(path.length)] : [],
    );
  return {
    value: valueAt(value, path) ?? null,
    sensitive: inside(sensitive),
    echoes: echoes && inside(echoes),
  };
}

/** Without the value that they came with. */
export const marksIn = ({ sensitive, echoes }: Marks): Marks => ({ sensitive, echoes });

const keyOf = (path: Path) => JSON.stringify(path);

/** An attribute that hands an input of any type back is secret where that is, in its keys and booleans too. */
function mirrors(schema: Block, value: Attributes, secret: readonly Path[]): Path[] {
  if (secret.length === 0) return [];
  const dynamic = Object.keys(value).filter((name) => attributeOf(schema, name)?.type === "dynamic");
  return dynamic
    .filter((name) => isComputedOnly(attributeOf(schema, name)))
    .flatMap((name) => {
      const twins = dynamic.filter((other) => equal(value[other], value[name]));
      return secret.filter(([first]) => twins.includes(String(first))).map(([, ...rest]) => [name, ...rest]);
    });
}

/** A provider may reorder a set, so a secret anywhere in one makes all of it secret. */
export function outsideSets(root: Type, path: Path): Path {
  let type: Type | undefined = root;
  for (const [i, step] of path.entries()) {
    if (isSet(type)) return path.slice(0, i);
    type = typeOfPart(type, step);
  }
  return path;
}

/** The parts of computed-only attributes that equal a secret, however short it is. */
function copies(schema: Block, value: Attributes, secret: readonly Path[]): Path[] {
  if (secret.length === 0) return [];
  const secrets = new Set(secretsOf({ value, sensitive: secret }));
  return Object.keys(value)
    .filter((name) => isComputedOnly(attributeOf(schema, name)))
    .flatMap((name) => leavesOf(partOf(value, name) ?? null, [name]))
    .filter(({ text }) => secrets.has(text))
    .map(({ path }) => path);
}

/** The text of every secret string and number. */
export function secretsOf({ value, sensitive }: Marked): string[] {
  return sensitive.flatMap((path) => leavesOf(valueAt(value, path) ?? null).map(({ text }) => text));
}

/**
 * `secretsOf`, in two parts. A set of blocks is masked as a whole for one secret in it, so most of what is
 * `mingled` with that is public, as the ports and ranges of a firewall's rules are.
 */
export function secretsAndMingled({ value, sensitive }: Marked): { secrets: string[]; mingled: string[] } {
  const mayBeSet = (path: Path) => {
    const part = valueAt(value, path) ?? null;
    return isList(part) && part.every(isAttributes) && isInSetOrder(part);
  };
  return {
    secrets: secretsOf({ value, sensitive: sensitive.filter((path) => !mayBeSet(path)) }),
    mingled: secretsOf({ value, sensitive: sensitive.filter(mayBeSet) }),
  };
}

export const openLeavesOf = ({ value, sensitive }: Marked) =>
  leavesOf(replaceAt(value, sensitive, () => null));

/** The strings and numbers in `value`, empty strings aside. */
export function leavesOf(value: Value, path: Path = []): { path: Path; text: string }[] {
  if (typeof value === "string" || typeof value === "number" || value instanceof ExactNumber) {
    return value === "" ? [] : [{ path, text: String(value) }];
  }
  return partsOf(value).flatMap(([step, part]) => leavesOf(part, [...path, step]));
}

/** In a stable order, without the paths that lie under another. */
export function distinctPaths(paths: readonly Path[]): Path[] {
  if (paths.length === 0) return [];
  if (coversWhole(paths)) return [[]];
  return [...byFirstStep(paths)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([step, rest]) => distinctPaths(rest).map((path) => [step, ...path]));
}

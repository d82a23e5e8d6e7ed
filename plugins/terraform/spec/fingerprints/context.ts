import { evaluate } from "../../eval/evaluate.ts";
import { withNames, type Scope } from "../../eval/scope.ts";
import { unlessFailing } from "../../modules/cells.ts";
import type { Repetition } from "../../modules/module.ts";
import type { Expression } from "../../syntax/ast.ts";
import { referencesIn } from "../../syntax/references.ts";
import type { Value } from "../../values/value.ts";
import type { Slot } from "../instances/instances.ts";
import type { ModuleInstance } from "../instances/module.ts";
import type { Outline } from "./values.ts";

/** Thrown where no digest could cover all that may decide a value. */
export class Untold extends Error {}

/** One access or index. `key` is set if it is known, and no secret. */
export interface Step {
  readonly key?: Value;
  readonly outline: Outline;
}

/** What a loop or a template binds to a name. */
export interface Binding {
  /** The scope has it. */
  readonly hasValue: boolean;
  /** Without this it counts by its name, and whatever binds it must account for it. */
  readonly outlineAt?: (steps: readonly Step[]) => Outline;
}

/** Where an expression stands. */
export interface Context {
  readonly module: ModuleInstance;
  readonly scope: Scope;
  /** Of the block that it is in. */
  readonly instance?: { readonly slot: Slot; readonly repetition?: Repetition };
  readonly bound: ReadonlyMap<string, Binding>;
  /** Its value is a secret, so nothing in it counts by a value that the plan does not hold. */
  readonly isHidden: boolean;
}

const NO_NAMES = new Map<string, Binding>();

export function contextIn(
  module: ModuleInstance,
  isHidden: boolean,
  instance?: Context["instance"],
): Context {
  return { module, scope: instance?.slot.scope ?? module.scope, instance, bound: NO_NAMES, isHidden };
}

export function binding(
  context: Context,
  names: readonly (readonly [name: string | undefined, value?: Value, outlineAt?: Binding["outlineAt"]])[],
): Context {
  const [bound, values] = [new Map(context.bound), new Map<string, Value>()];
  for (const [name, value, outlineAt] of names) {
    if (name === undefined) continue;
    bound.set(name, { hasValue: value !== undefined, outlineAt });
    if (value) values.set(name, value);
  }
  return { ...context, bound, scope: withNames(context.scope, values) };
}

/** Undefined if it fails, or uses a name that has no value yet. */
export function valueIn(expression: Expression, { scope, bound }: Context): Value | undefined {
  if (bound.size > 0 && referencesIn(expression).some(({ root }) => bound.get(root)?.hasValue === false))
    return undefined;
  return unlessFailing(() => evaluate(expression, scope));
}

// What a reference leads to, as a part of a fingerprint. Its steps are followed as far as the syntax shows the way.

import { digestOf, ensure } from "../../../../kernel/index.ts";
import type { Namespace } from "../../eval/scope.ts";
import { unlessFailing } from "../../modules/cells.ts";
import type { Local, Output, Repetition, Variable } from "../../modules/module.ts";
import type { Expression, For, ObjectConstructor } from "../../syntax/ast.ts";
import { asReference, type Reference } from "../../syntax/references.ts";
import { isSame } from "../../values/equality.ts";
import { unmarkDeep } from "../../values/marks.ts";
import { typeToJson } from "../../values/type.ts";
import { isMapping, string, type Value } from "../../values/value.ts";
import type { BlockValue } from "../instances/instances.ts";
import type { ModuleInstance } from "../instances/module.ts";
import type { ResourceInstance } from "../instances/resource.ts";
import { binding, contextIn, Untold, valueIn, type Context, type Step } from "./context.ts";
import { Expressions } from "./expressions.ts";
import { defaultsOutline, isSettled, placeOutline, valueOutline, type Outline } from "./values.ts";

const MODES = new Set(["resource", "data", "ephemeral"]);

const named = (name: string): Step => ({ key: string(name), outline: name });
const nameOf = (step: Step | undefined) => (step?.key?.kind === "string" ? step.key.value : undefined);
const outlines = (steps: readonly Step[]) => steps.map(({ outline }) => outline);

export class Names {
  readonly expressions = new Expressions((reference, context) => this.#reference(reference, [], context));
  /** However many read it, each part of a declaration is outlined once. */
  readonly #known = new Map<ModuleInstance, Map<object, Map<string, string>>>();
  readonly #collections = new Map<ModuleInstance, Map<For, Value | undefined>>();
  readonly #entries = new Map<ObjectConstructor, Map<string, Expression> | undefined>();

  #reference(reference: Reference, more: readonly Step[], context: Context): Outline {
    const { root } = reference;
    const { module, isHidden, instance } = context;
    const steps = [...reference.steps.map((step) => this.#step(step, context)), ...more];
    const bound = context.bound.get(root);
    if (bound) return bound.outlineAt?.(steps) ?? [root, outlines(steps)];

    const [name, rest] = [nameOf(steps[0]) ?? "", steps.slice(1)];
    switch (root) {
      case "var":
        return [this.#variable(found(module.module.variables.get(name)), module, isHidden), outlines(rest)];
      case "local":
        return this.#declared(found(module.module.locals.get(name)), rest, module, isHidden);
      case "module": {
        const block = module.calls(found(module.module.calls.get(name)));
        return this.#instances(block, rest, context, (child, inner) => this.#outputs(child, inner, isHidden));
      }
      case "each": {
        const { slot, repetition } = found(instance);
        if (name === "key") return [root, slot.key, outlines(rest)];
        return [
          root,
          this.#declared(found(repetition), [named(String(slot.key)), ...rest], module, isHidden),
        ];
      }
      case "count":
      case "path":
      case "terraform":
      case "tofu":
        return [root, outlines(steps), instance?.slot.key, module.module.folder];
      default: {
        const words = MODES.has(root) ? 2 : 1;
        const address = [...(root === "resource" ? [] : [root]), ...steps.slice(0, words).map(nameOf)].join(
          ".",
        );
        const block = module.resources(found(module.module.resources.get(address)));
        return this.#instances(block, steps.slice(words), context, read);
      }
    }
  }

  #step(step: Reference["steps"][number], context: Context): Step {
    if (typeof step === "string") return named(step);
    const key = valueIn(step.key, context);
    const isPlain = isSettled(key) && (key.kind === "string" || key.kind === "number");
    if (isPlain) return { key, outline: key.kind === "string" ? key.value : valueOutline(key) };
    return { outline: [this.expressions.outline(step.key, context)] };
  }

  #instances<T extends Namespace>(
    block: BlockValue<T>,
    steps: readonly Step[],
    { module, isHidden }: Context,
    outline: (instance: T, steps: readonly Step[]) => Outline,
  ): Outline {
    const isOne = !block.repetition || block.repetition.kind === "enabled";
    const key = steps[0]?.key;
    const chosen = unlessFailing(() =>
      isOne ? block.find(undefined) : key && block.find(block.keyFor(key)),
    );
    if (chosen) return outline(chosen, isOne ? steps : steps.slice(1));
    const all = this.#once(module, block, [isHidden], () => [
      block.repetition?.kind,
      found(unlessFailing(() => block.all())).map((each) => outline(each, [])),
    ]);
    return [all, outlines(steps)];
  }

  #outputs(child: ModuleInstance, steps: readonly Step[], isHidden: boolean): Outline {
    const { outputs } = child.module;
    const outline = (output: Output, rest: readonly Step[]) =>
      this.#declared(output, rest, child, isHidden || output.isSensitive || output.isEphemeral);
    const chosen = outputs.get(nameOf(steps[0]) ?? "");
    if (chosen) return outline(chosen, steps.slice(1));
    return [child.address, Array.from(outputs.values(), (output) => outline(output, [])), outlines(steps)];
  }

  /** Its name counts too: all who read one local get one `uuid()`. */
  #declared(
    declaration: Local | Output | Repetition,
    steps: readonly Step[],
    module: ModuleInstance,
    isHidden: boolean,
  ): Outline {
    const name = "name" in declaration ? declaration.name : null;
    return this.#once(module, declaration, [isHidden, outlines(steps)], () => [
      module.address,
      declaration.kind,
      name,
      this.#select(declaration.expression, steps, contextIn(module, isHidden)),
    ]);
  }

  /** The part at `steps` of an expression's value. */
  #select(expression: Expression, steps: readonly Step[], context: Context): Outline {
    const [first, ...rest] = steps;
    if (!first) return this.expressions.outline(expression, context);
    if (expression.kind === "parentheses") return this.#select(expression.inner, steps, context);
    const reference = asReference(expression);
    if (reference) return this.#reference(reference, steps, context);

    const name = nameOf(first);
    const entry =
      name !== undefined && expression.kind === "object" && this.#entriesOf(expression)?.get(name);
    if (entry) return this.#select(entry, rest, context);
    const turn =
      name !== undefined && expression.kind === "for" && this.#turn(expression, name, rest, context);
    if (turn) return turn;

    const whole = () => this.expressions.outline(expression, context);
    const { module, bound, isHidden } = context;
    return [bound.size > 0 ? whole() : this.#once(module, expression, [isHidden], whole), outlines(steps)];
  }

  /** Undefined if a key is computed, and so may turn out to be any other. */
  #entriesOf(object: ObjectConstructor): Map<string, Expression> | undefined {
    return ensure(this.#entries, object, () => {
      const entries = object.entries.flatMap(({ key, value }) =>
        key.kind === "string" ? [[key.value, value] as const] : [],
      );
      return entries.length === object.entries.length ? new Map(entries) : undefined;
    });
  }

  /** The one turn of `{ for k, v in X : k => … }` that gives this key. Undefined for any other loop. */
  #turn(loop: For, key: string, steps: readonly Step[], context: Context): Outline {
    if (!keepsKeys(loop) || context.bound.size > 0) return undefined;
    const inModule = ensure(this.#collections, context.module, () => new Map<For, Value | undefined>());
    const collection = ensure(inModule, loop, () => valueIn(loop.collection, context));
    const value = collection && isMapping(collection) && !collection.marks && collection.entries.get(key);
    if (!value) return undefined;
    const element = (inner: readonly Step[]) =>
      this.#select(loop.collection, [named(key), ...inner], context);
    const turn = binding(context, [
      [loop.keyName, string(key), (inner) => [key, outlines(inner)]],
      [loop.valueName, value, element],
    ]);
    return [
      loop.condition && this.expressions.outline(loop.condition, turn),
      this.#select(loop.value, steps, turn),
    ];
  }

  #variable(variable: Variable, module: ModuleInstance, isWithin: boolean): Outline {
    const { name, type, defaults, isNullable, isSensitive, isEphemeral, at } = variable;
    const isHidden = isWithin || isSensitive || isEphemeral;
    return this.#once(module, variable, [isHidden], () => {
      const { caller } = module;
      const value = caller ? undefined : found(unlessFailing(() => unmarkDeep(module.valueOf(variable))));
      const fallback = variable.default;
      const isDefault = value && fallback && isSame(value, fallback);
      // A plan holds what a root's variable was given.
      if (value && !(isHidden && (isEphemeral || isDefault || defaults))) return valueOutline(value);

      const argument = caller?.call.arguments.get(name);
      const usesDefault = fallback && (value ? isEphemeral || isDefault : !argument || !isNullable);
      const isBlank = fallback?.kind === "null" || (fallback?.kind === "string" && fallback.value === "");
      const instance = caller && { slot: caller.slot, repetition: caller.call.repetition };
      return [
        [module.address, name, typeToJson(type), isNullable],
        defaults && (isHidden ? placeOutline(at) : defaultsOutline(defaults)),
        usesDefault ? (isHidden && !isBlank ? placeOutline(at) : valueOutline(fallback)) : null,
        caller &&
          argument &&
          this.expressions.outline(argument.read(), contextIn(caller.module, isHidden, instance)),
      ];
    });
  }

  #once(module: ModuleInstance, subject: object, variant: Outline, outline: () => Outline): string {
    const inModule = ensure(this.#known, module, () => new Map<object, Map<string, string>>());
    const variants = ensure(inModule, subject, () => new Map<string, string>());
    return ensure(variants, JSON.stringify(variant), () => digestOf(this.expressions.deeper(outline)));
  }
}

/** A resource counts by its address: a plan is stale once its record changes. A data source has no record. */
function read(instance: ResourceInstance, steps: readonly Step[]): Outline {
  if (instance.resource.kind !== "data") return [instance.address, outlines(steps)];
  const key = steps[0]?.key;
  const value = (key && instance.part(key)) ?? instance.whole();
  return [instance.address, outlines(steps), valueOutline(value)];
}

function keepsKeys({ key, keyName, groups }: For): boolean {
  return key?.kind === "variable" && key.name === keyName && !groups;
}

function found<T>(wanted: T | undefined): T {
  if (wanted === undefined) throw new Untold();
  return wanted;
}

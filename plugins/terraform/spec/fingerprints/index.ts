// Digests of what decides the values that are unknown until apply.

import { digestOf, entryOf, type Fingerprinter, type Unknown } from "../../../../kernel/index.ts";
import { unlessFailing } from "../../modules/cells.ts";
import { within } from "../../modules/addresses.ts";
import type { Condition } from "../../modules/module.ts";
import { ValueError } from "../../values/error.ts";
import { object } from "../../values/value.ts";
import type { Discovery, Subject } from "../discovery.ts";
import { expressionsIn, type Entry, type Form } from "../graph/form.ts";
import type { RootWorld } from "../world.ts";
import { binding, contextIn, Untold, type Context } from "./context.ts";
import { readsFiles } from "./expressions.ts";
import { Names } from "./names.ts";
import type { Outline } from "./values.ts";

type Conditions = readonly [readonly Condition[], Context];

export function fingerprinterOf(discovery: Discovery, world: RootWorld): Fingerprinter {
  const outliner = new Outliner(discovery, world);
  return (unknown) => {
    try {
      const outline = unlessFailing(() => outliner.outline(unknown));
      return outline === undefined ? undefined : digestOf(outline);
    } catch (error) {
      if (error instanceof Untold || error instanceof ValueError) return undefined;
      throw error;
    }
  };
}

class Outliner {
  readonly #expressions = new Names().expressions;
  #conditions: Map<string, Conditions[]> | undefined;

  constructor(
    private readonly discovery: Discovery,
    private readonly world: RootWorld,
  ) {}

  /** Undefined if the spec has no such thing. */
  outline(unknown: Unknown): Outline {
    if (unknown.kind === "conditions") {
      return (this.#conditions ??= conditionsIn(this.discovery))
        .get(unknown.address)
        ?.map(([all, context]) => all.map(({ condition }) => this.#expressions.outline(condition, context)));
    }
    const subject = this.discovery.subjects.get(unknown.address);
    if (!subject) return undefined;
    const context = contextOf(subject, unknown.isWithheld);
    const privately = () => ({ ...context, scope: this.world.privately(context.scope) });
    if (unknown.kind === "step") return this.#step(subject, unknown, withSelf(privately()));
    if (subject.kind === "output") return this.#expressions.outline(subject.output.expression, context);
    if (subject.kind === "resource") return this.#form(subject.instance.body.form, context, unknown.name);
    const { declared, module } = subject;
    return (
      declared && this.#form(entryOf(module.linked.bodies, declared.block).form, privately(), unknown.name)
    );
  }

  #step(subject: Subject, { when, index, path }: Unknown & { kind: "step" }, context: Context): Outline {
    const provisioners = subject.kind === "resource" ? subject.instance.resource.provisioners : [];
    const provisioner = provisioners.filter((each) => each.when === when)[index];
    const [name = "", inner] = path;
    const argument =
      inner === undefined ? provisioner?.arguments.get(name) : provisioner?.connection.get(inner);
    return argument && this.#expressions.outline(argument.read(), context);
  }

  /** All of a body, or only the argument or the blocks of one name. Their order means nothing. */
  #form(form: Form, context: Context, only?: string): Outline {
    const isWanted = ({ name }: { name: string }) => name === (only ?? name);
    return Object.fromEntries([
      ...form.arguments
        .filter(isWanted)
        .map(({ name, expression }) => [name, this.#expressions.outline(expression, context)]),
      ...form.groups
        .filter(isWanted)
        .map(({ name, entries }) => [name, { blocks: entries.map((entry) => this.#block(entry, context)) }]),
    ]) as Outline;
  }

  #block({ form, label, dynamic }: Entry, context: Context): Outline {
    if (!dynamic) return [label, this.#form(form, context)];
    const { collection, iterator, labels } = dynamic;
    const isReading = [...expressionsIn(form)].some(([expression]) => readsFiles(expression));
    const turns = this.#expressions.turns(collection, context, isReading, (key, value) => [
      [iterator, key && value && object(Object.entries({ key, value }))],
    ]);
    return {
      iterator,
      collection: this.#expressions.outline(collection, context),
      turns: turns.map((turn) => [labels && this.#expressions.outline(labels, turn), this.#form(form, turn)]),
    };
  }
}

function contextOf(subject: Subject, isHidden: boolean): Context {
  const { module } = subject;
  if (subject.kind === "output") return contextIn(module, isHidden);
  const { block, slot } =
    subject.kind === "resource"
      ? { block: subject.instance.resource, slot: subject.instance.slot }
      : (subject.declared ?? {});
  return contextIn(module, isHidden, slot && { slot, repetition: block?.repetition });
}

const withSelf = (context: Context) => binding(context, [["self"]]);

/** By the addresses that `checkResults` gives them. */
function conditionsIn({ subjects, modules }: Discovery): Map<string, Conditions[]> {
  const found = new Map<string, Conditions[]>();
  for (const [address, subject] of subjects) {
    if (subject.kind !== "resource") continue;
    const { preconditions, postconditions } = subject.instance.resource.lifecycle;
    if (preconditions.length + postconditions.length === 0) continue;
    const context = contextOf(subject, false);
    found.set(address, [
      [preconditions, context],
      [postconditions, withSelf(context)],
    ]);
  }
  for (const instance of modules) {
    const { address, module } = instance;
    const add = (name: string, conditions: readonly Condition[]) => {
      if (conditions.length > 0) found.set(within(address, name), [[conditions, contextIn(instance, false)]]);
    };
    for (const { name, validations } of module.variables.values()) add(`var.${name}`, validations);
    for (const { name, preconditions } of module.outputs.values()) add(`output.${name}`, preconditions);
  }
  return found;
}

// An expression as a part of a fingerprint: its syntax, with the value in the place of whatever is known already.

import { sha256 } from "../../../../kernel/index.ts";
import { unlessFailing } from "../../modules/cells.ts";
import { sourceIn } from "../../modules/providers.ts";
import type { Call, Expression, ForDirective, For, TemplatePart } from "../../syntax/ast.ts";
import { parseTemplate } from "../../syntax/parse.ts";
import { asReference, callsIn, referencesIn, type Reference } from "../../syntax/references.ts";
import { Source } from "../../syntax/source.ts";
import { deepMarks } from "../../values/marks.ts";
import { isMapping, isSequence, string, type Value } from "../../values/value.ts";
import { pairsOf } from "../instances/config.ts";
import { binding, Untold, valueIn, type Context } from "./context.ts";
import { isSettled, placeOutline, valueOutline, type Outline } from "./values.ts";

/** Far below what the stack holds, with the evaluator's own calls on top. */
const MAX_DEPTH = 400;

const READS_FILES = /^(?:core::)?(?:file|template)/;
const SPAN = new Set(["source", "start", "end"]);
/** The others only join their parts, and to evaluate each link of a long chain would cost its square. */
const WORTH_EVALUATING = new Set(["variable", "access", "index", "splat", "call", "conditional", "for"]);

export const readsFiles = (expression: Expression): boolean =>
  callsIn(expression).some(({ name }) => READS_FILES.test(name));

export class Expressions {
  #depth = 0;

  constructor(private readonly outlineOfName: (reference: Reference, context: Context) => Outline) {}

  outline(node: TemplatePart, context: Context): Outline {
    return this.deeper(() => this.#outline(node, context));
  }

  deeper(work: () => Outline): Outline {
    if (this.#depth >= MAX_DEPTH) throw new Untold();
    this.#depth++;
    try {
      return work();
    } finally {
      this.#depth--;
    }
  }

  /**
   * The contexts for the body of a loop. One with unknown variables stands for all its turns, unless the body reads
   * files: which those are shows only in each turn.
   */
  turns(
    collection: Expression,
    context: Context,
    isReading: boolean,
    names: (key?: Value, value?: Value) => Parameters<typeof binding>[1],
  ): Context[] {
    const value = isReading ? valueIn(collection, context) : undefined;
    const isListed = value && (isMapping(value) || isSequence(value)) && deepMarks(value) === 0;
    const pairs = isListed ? pairsOf(value) : [[]];
    return pairs.map(([key, element]) => binding(context, names(key, element)));
  }

  #outline(node: TemplatePart, context: Context): Outline {
    if (node.kind === "for-directive") return this.#loop(node, context);
    if (node.kind === "if-directive") return this.#fields(node, context);
    const value = !context.isHidden && WORTH_EVALUATING.has(node.kind) ? valueIn(node, context) : undefined;
    if (isSettled(value)) return valueOutline(value);
    const reference = asReference(node);
    if (reference) return this.outlineOfName(reference, context);

    switch (node.kind) {
      case "parentheses":
        return this.outline(node.inner, context);
      case "string":
      case "number":
      case "bool":
        return context.isHidden && !(node.kind === "string" && node.value === "")
          ? placeOutline(node)
          : this.#fields(node, context);
      case "object":
        return [
          node.isJson === true,
          node.entries.map(({ key, value: entry }) => [
            key.kind === "string" ? key.value : this.outline(key, context),
            this.outline(entry, context),
          ]),
        ];
      case "for":
        return this.#loop(node, context);
      case "call":
        return this.#call(node, context);
      default:
        return this.#fields(node, context);
    }
  }

  /** All that a node has but its position. Whatever is an object there is a node too. */
  #fields(node: TemplatePart, context: Context, omitted?: string): Outline {
    const outlineOf = (field: unknown): Outline => {
      if (Array.isArray(field)) return field.map(outlineOf);
      return typeof field === "object" ? this.outline(field as TemplatePart, context) : field;
    };
    const fields = Object.entries(node).filter(([name]) => !SPAN.has(name) && name !== omitted);
    return Object.fromEntries(fields.map(([name, field]) => [name, outlineOf(field)]));
  }

  #loop(loop: For | ForDirective, context: Context): Outline {
    const whole: Expression = loop.kind === "for" ? loop : { ...loop, kind: "template", parts: [loop] };
    const turns = this.turns(loop.collection, context, readsFiles(whole), (key, value) => [
      [loop.keyName, key],
      [loop.valueName, value],
    ]);
    return [
      this.outline(loop.collection, context),
      turns.map((turn) => this.#fields(loop, turn, "collection")),
    ];
  }

  #call(call: Call, context: Context): Outline {
    const [namespace, provider = ""] = call.name.split("::");
    const isHidden = context.isHidden || /^(?:core::)?sensitive$/.test(call.name);
    return [
      this.#fields(call, { ...context, isHidden }),
      namespace === "provider" ? sourceIn(context.module.module, provider) : null,
      READS_FILES.test(call.name) ? this.#files(call, context) : null,
    ];
  }

  /** What a call reads that has no result yet. */
  #files(call: Call, context: Context): Outline {
    const args = call.args.map((argument) => valueIn(argument, context));
    const [first, variables] = args;
    if (context.isHidden || call.expands || !isSettled(first)) throw new Untold();
    if (!call.name.includes("template")) {
      // With all its arguments known, it has failed.
      if (args.every(isSettled)) return null;
      throw new Untold();
    }
    const read = () => context.scope.function("file", call)?.([first]);
    const text = call.name.endsWith("file") ? (exists(first, call, context) ? read() : string("")) : first;
    if (text?.kind !== "string") throw new Untold();

    const template = unlessFailing(() =>
      parseTemplate(new Source("(template)", text.value.replace(/^\ufeff/, ""))),
    );
    if (!template || !readsFiles(template)) return sha256(text.value);
    const given = variables && isMapping(variables) && !variables.marks ? variables.entries : undefined;
    const names = referencesIn(template).map(({ root }) => [root, given?.get(root)] as const);
    return this.outline(template, binding(context, names));
  }
}

function exists(path: Value, call: Call, { scope }: Context): boolean {
  const found = scope.function("fileexists", call)?.([path]);
  return found?.kind === "bool" && found.value;
}

// What a variable or a module call is made from, beyond its own text.

import { posix } from "node:path";
import { ensure, printOf, secretsOf, toJson, type Unrecorded } from "../../../../kernel/index.ts";
import { evaluate } from "../../eval/evaluate.ts";
import type { Scope } from "../../eval/scope.ts";
import { OUTSIDE } from "../../functions/host.ts";
import { configFilesAmong } from "../../modules/files.ts";
import type { Module, ModuleCall, Variable } from "../../modules/module.ts";
import type { ModuleNode } from "../../modules/tree.ts";
import type { Expression } from "../../syntax/ast.ts";
import { referencesIn } from "../../syntax/references.ts";
import type { Span } from "../../syntax/source.ts";
import { typeToJson } from "../../values/type.ts";
import type { Value } from "../../values/value.ts";
import { toKernel } from "../bridge/to-kernel.ts";
import { expansionOf } from "../instances/expansion.ts";
import { scopeWithKey } from "../instances/instances.ts";
import type { Root } from "../root.ts";
import { isSecretVariable } from "../variables.ts";
import { instanceNamed, namesOf, roleOfResource, strongest, type Role } from "./unit.ts";

export interface Print {
  readonly print: string;
  readonly role: Role;
}

export class Prints {
  readonly #modules = new Map<Module, Print>();
  readonly #values = new WeakMap<Value, string>();

  constructor(private readonly root: Root) {}

  /** A secret gets none, since it could be guessed from it. */
  ofVariable(variable: Variable): Print {
    if (isSecretVariable(variable)) return { print: "", role: "volatile" };
    return { print: this.#ofValue(this.root.variables.valueOf(variable), variable.at), role: "kept" };
  }

  givesAway(variable: Variable, secrets: Unrecorded): boolean {
    if (isSecretVariable(variable)) return false;
    const { value } = toKernel(this.root.variables.valueOf(variable), variable.at);
    return secretsOf({ value, sensitive: [[]] }).some((text) => secrets.areMadeOf(text));
  }

  /** Of the files of a module, and of those that it calls. */
  ofCalled({ module, children }: ModuleNode): Print {
    const all = [
      ensure(this.#modules, module, () => this.#ofModule(module)),
      ...Array.from(children.values(), (child) => this.ofCalled(child)),
    ];
    return { print: all.map(({ print }) => print).join(), role: strongest(all.map(({ role }) => role)) };
  }

  /**
   * The inputs of each instance of a call, as far as they are made of variables and locals, which `isEarly` tells.
   * `late` is what the rest of its inputs read. Undefined unless it has a `for_each` that is made of those.
   */
  ofInstances(call: ModuleCall, scope: Scope, isEarly: (names: readonly string[]) => boolean) {
    const { repetition, providers, dependsOn } = call;
    const readsOf = (expression: Expression) => namesOf(referencesIn(expression));
    if (repetition?.kind !== "for_each" || !isEarly(readsOf(repetition.expression))) return undefined;
    const { values } = expansionOf(repetition, evaluate(repetition.expression, scope)) ?? {};
    if (!values) return undefined;

    const inputs = Array.from(call.arguments.values(), (argument) => argument.read());
    const early = inputs.filter((input) => isEarly(readsOf(input)));
    const others = [...inputs, ...providers.flatMap(({ outside }) => outside.key ?? [])];
    const prints = Array.from(values, ([key, value]) => {
      const inner = scopeWithKey(scope, key, () => value);
      const given = [value, ...early.map((input) => evaluate(input, inner))];
      const print = printOf(given.map((each) => this.#ofValue(each, call.at)).join());
      return [instanceNamed(`module.${call.name}`, key), print] as const;
    });
    const late = [
      ...others.filter((input) => !early.includes(input)).flatMap(readsOf),
      ...namesOf(dependsOn),
    ];
    return { prints: new Map(prints), late };
  }

  #ofValue(value: Value, at: Span): string {
    if (value.kind === "string" && value.marks === 0) return JSON.stringify(value.value);
    return ensure(this.#values, value, () => printOf(toJson([toKernel(value, at), typeToJson(value.type)])));
  }

  #ofModule({ folder, resources, variables, outputs, providers, checks }: Module): Print {
    const { reader } = this.root;
    const files = configFilesAmong(reader.filesIn(folder) ?? []).map((name) => posix.join(folder, name));
    const isVolatile =
      providers.length > 0 ||
      // Its readers are warned, and so must be evaluated.
      [...outputs.values()].some(({ deprecation }) => deprecation !== undefined) ||
      files.some((file) => file.endsWith(".json") || OUTSIDE.test(reader.source(file)?.text ?? ""));
    const hasConditions =
      checks.length > 0 ||
      [...variables.values()].some(({ validations }) => validations.length > 0) ||
      [...outputs.values()].some(({ preconditions }) => preconditions.length > 0);
    return {
      print: printOf(JSON.stringify([folder, files.map((file) => [file, reader.digests.get(file)])])),
      role: strongest([
        isVolatile ? "volatile" : hasConditions ? "kept" : "plain",
        ...Array.from(resources.values(), roleOfResource),
      ]),
    };
  }
}

import {
  attributeOf,
  ensure,
  isNested,
  partAt,
  UNKNOWN,
  type Address,
  type Attribute,
  type Attributes,
  type Marked,
  type Schema,
} from "../../../../kernel/index.ts";
import { withNames, type Namespace, type Scope } from "../../eval/scope.ts";
import { unlessFailing, type Cell } from "../../modules/cells.ts";
import type { Resource } from "../../modules/module.ts";
import { EPHEMERAL, mark, SENSITIVE } from "../../values/marks.ts";
import { DYNAMIC, STRING, typeFromJson, type Type } from "../../values/type.ts";
import { isMapping, NOT_NULL, object, unknownOf, type Value } from "../../values/value.ts";
import { fromKernel } from "../bridge/from-kernel.ts";
import { fromSchemaType } from "../bridge/types.ts";
import type { Form } from "../graph/form.ts";
import { configOf, type Config } from "./config.ts";
import type { Slot } from "./instances.ts";
import type { World } from "./world.ts";

/** Beside its attributes, a built-in data source may give the types of those that are dynamic, under this name. */
export const TYPES = "$types";

/** One instance of a resource or data source: what it is configured with, and what its readers see. */
export class ResourceInstance implements Namespace {
  readonly kind = "namespace";
  readonly #config: Cell<Config>;
  /** Most readers want one attribute of a hundred, so each is converted when it is first read. */
  #view: Cell<{ readonly parts: Map<string, Value>; readonly supplied?: Marked<Attributes> }> | undefined;
  #whole: Cell<Value> | undefined;

  constructor(
    readonly address: Address,
    readonly resource: Resource,
    readonly slot: Slot,
    readonly body: { readonly schema: Schema; readonly form: Form },
    private readonly world: World,
  ) {
    this.#config = world.sheet.cell(
      () => configOf(body.form, slot.scope, resource.kind !== "ephemeral"),
      resource.at,
    );
  }

  config(): Config {
    return this.#config.get();
  }

  /** The scope of its postconditions. */
  scopeWithSelf(): Scope {
    return withNames(this.slot.scope, new Map([["self", this]]));
  }

  part(key: Value): Value | undefined {
    const declared = key.kind === "string" ? attributeOf(this.body.schema, key.value) : undefined;
    return declared && key.kind === "string" ? this.#attribute(key.value, declared) : undefined;
  }

  whole(): Value {
    const attributes = Object.entries(this.body.schema.attributes);
    this.#whole ??= this.world.sheet.cell(() =>
      this.#marked(object(attributes.map(([name, declared]) => [name, this.#attribute(name, declared)]))),
    );
    return this.#whole.get();
  }

  #attribute(name: string, declared: Attribute): Value {
    this.#view ??= this.world.sheet.cell(() => ({
      parts: new Map(),
      supplied: this.world.supplied(this.address).get(),
    }));
    const { parts, supplied } = this.#view.get();
    if (!supplied)
      return this.#marked(mark(unknownOf(fromSchemaType(declared.type)), declared.sensitive ? SENSITIVE : 0));
    // No other provider says anything of a value that it does not know yet.
    if (this.resource.type === "terraform_data" && name === "id" && supplied.value.id === UNKNOWN)
      return unknownOf(STRING, NOT_NULL);
    if (this.resource.kind === "data" && supplied.value[name] === UNKNOWN && !declared.sensitive) {
      const written = isNested(declared.type) ? undefined : this.#written(name);
      // Blocks make a tuple. They stay unknown, since providers fill in what a block leaves out.
      if (written && written.kind !== "tuple") return written;
    }
    const open = declared.type === "dynamic" ? this.#openType(name, supplied) : undefined;
    return ensure(parts, name, () => this.#marked(attributeValue(supplied, name, declared, open)));
  }

  #marked(value: Value): Value {
    return this.resource.kind === "ephemeral" ? mark(value, EPHEMERAL) : value;
  }

  /** A record does not tell a set from a list, so a dynamic attribute takes its type from what it was set to. */
  #openType(name: string, supplied: Marked<Attributes>): Type {
    const told = partAt(supplied, [TYPES, name]).value;
    if (told !== null && typeof told !== "symbol") return typeFromJson(told);
    const argument = this.resource.type === "terraform_data" && name === "output" ? "input" : name;
    return this.#written(argument)?.type ?? DYNAMIC;
  }

  #written(name: string): Value | undefined {
    const config = unlessFailing(() => this.config().value);
    return config && isMapping(config) ? config.entries.get(name) : undefined;
  }
}

export function attributeValue(
  of: Marked<Attributes>,
  name: string,
  declared: Attribute,
  type = fromSchemaType(declared.type),
): Value {
  const part = partAt(of, [name]);
  // The kernel masks what a provider hands back of a secret input. To HCL that is not sensitive.
  const isHandedBack =
    declared.type === "dynamic" && !declared.optional && !declared.required && !declared.sensitive;
  const value = fromKernel(isHandedBack ? { ...part, echoes: part.sensitive } : part, type);
  // The kernel marks no null, which has nothing to hide.
  return declared.sensitive ? mark(value, SENSITIVE) : value;
}

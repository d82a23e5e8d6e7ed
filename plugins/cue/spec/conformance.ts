import {
  count,
  formatPath,
  listSome,
  suggest,
  type Block,
  type Nested,
  type Path,
  type Type,
} from "../../../kernel/index.ts";
import { isList, isStruct, Secret, UNKNOWN, type HostData } from "../eval/data.ts";
import { Decimal } from "../eval/decimal.ts";
import { HIDDEN_LABEL } from "../eval/problem.ts";
import { asType, blockOf, describe, elementOf, formOf } from "./schema-types.ts";
import { unwrapped } from "./values.ts";

/** Something wrong at `path` inside one struct. */
export interface Fault {
  readonly path: Path;
  readonly message: string;
  readonly next?: string;
  /** The message without the name of the field, in case that is a key of a sensitive struct. */
  readonly discreet?: string;
}

type Plain = Exclude<HostData, Secret | typeof UNKNOWN | null>;

const NUMERAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

/** The ways in which `data` departs from a schema. `owner` names what the schema describes. No value is quoted. */
export function conformance(data: HostData, schema: Block, owner: string): Fault[] {
  const checker = new Checker(owner);
  if (isStruct(data)) checker.checkBlock(data, schema);
  else checker.check(data, asType(schema));
  return checker.faults;
}

class Checker {
  readonly faults: Fault[] = [];
  /** Leads to the part that is being checked. */
  private readonly path: (string | number)[] = [];

  constructor(private readonly owner: string) {}

  checkBlock(fields: ReadonlyMap<string, HostData>, { attributes }: Block): void {
    const { path, owner } = this;
    for (const [name, field] of fields) {
      path.push(name);
      const attribute = Object.hasOwn(attributes, name) ? attributes[name] : undefined;
      if (!attribute) {
        const message = `${owner} has no attribute ${formatPath(path)}`;
        this.refuse(message, otherThan(name, attributes), `${owner} has no attribute ${HIDDEN_LABEL}`);
      } else if (!attribute.required && !attribute.optional) {
        const message = `${formatPath(path)} is computed by the provider, and cannot be set`;
        this.refuse(message, "Remove it. Other resources can still read it.");
      } else if (attribute.required && unwrapped(field) === null) {
        this.refuse(`${formatPath(path)} is required, and cannot be null`, "Give it a value.");
      } else this.check(field, attribute.type);
      path.pop();
    }
    for (const name of requiredIn(attributes)) {
      if (fields.has(name)) continue;
      path.push(name);
      const next = `Set ${name} to ${describe(attributes[name]?.type ?? "dynamic")}.`;
      this.refuse(`${owner} requires ${formatPath(path)}`, next);
      path.pop();
    }
  }

  check(given: HostData, type: Type): void {
    const { faults, path, owner } = this;
    const data = unwrapped(given);
    if (data === UNKNOWN || data === null) return;
    const known = faults.length;
    if (!this.fits(data, type))
      faults.push({ path: [...path], ...mismatch(formatPath(path) || owner, data, type) });
    // The keys of a secret map are secret too.
    else if (given instanceof Secret && faults.splice(known).length > 0)
      this.refuse(
        `a part of the sensitive value${path.length > 0 ? ` of ${formatPath(path)}` : ""} does not fit ${owner}`,
      );
  }

  /** Whether `data` is of the right kind. Its parts are checked on the way. */
  private fits(data: Plain, type: Type): boolean {
    if (typeof type === "string") return fitsScalar(data, type);
    const form = formOf(type);
    if (form === "list") {
      if (!isList(data) || (type.kind === "tuple" && data.length !== type.elements.length)) return false;
      if (type.kind === "nested") this.checkLength(data.length, type);
    } else if (!isStruct(data)) return false;
    else if (form === "struct") {
      this.checkBlock(data, blockOf(type));
      return true;
    }
    for (const [step, element] of data.entries()) {
      this.path.push(step);
      this.check(element, elementOf(type, step));
      this.path.pop();
    }
    return true;
  }

  private checkLength(length: number, { nesting, minItems = 0, maxItems }: Nested): void {
    const refuse = (limit: string) => this.refuse(`${formatPath(this.path)} takes ${limit}, not ${length}`);
    if (length < minItems) refuse(`at least ${count(minItems, "element")}`);
    // Equal elements of a set count once, which only the provider can judge.
    else if (maxItems && length > maxItems && nesting === "list")
      refuse(`at most ${count(maxItems, "element")}`);
  }

  private refuse(message: string, next?: string, discreet?: string): void {
    this.faults.push({ path: [...this.path], message, next, discreet });
  }
}

function otherThan(name: string, attributes: Block["attributes"]): string {
  const settable = Object.keys(attributes).filter(
    (each) => attributes[each]?.required || attributes[each]?.optional,
  );
  return (
    suggest(name, settable) ?? (settable.length > 0 ? `Use one of: ${listSome(settable, 20)}.` : "Remove it.")
  );
}

const required = new WeakMap<Block["attributes"], string[]>();

function requiredIn(attributes: Block["attributes"]): string[] {
  let names = required.get(attributes);
  if (!names)
    required.set(attributes, (names = Object.keys(attributes).filter((name) => attributes[name]?.required)));
  return names;
}

/** Terraform's conversions: any scalar makes a string, and a string may spell a number or a bool. */
function fitsScalar(data: Plain, type: Extract<Type, string>): boolean {
  const isNumber = typeof data === "bigint" || data instanceof Decimal;
  switch (type) {
    case "dynamic":
      return true;
    case "string":
      return isNumber || typeof data === "string" || typeof data === "boolean";
    case "number":
      return isNumber || (typeof data === "string" && NUMERAL.test(data));
    case "bool":
      return typeof data === "boolean" || data === "true" || data === "false";
  }
}

function mismatch(name: string, data: Plain, type: Type): Omit<Fault, "path"> {
  const message = `${name} must be ${describe(type)}, not ${kindOf(data)}`;
  if (data instanceof Uint8Array) return { message, next: "Use double quotes, or base64.Encode." };
  const isUnwrapped = typeof type !== "string" && formOf(type) === "list" && !isList(data);
  return { message, next: isUnwrapped ? "Put it in brackets: [...]." : "Change the value." };
}

function kindOf(data: Plain): string {
  if (typeof data === "string") return "a string";
  if (typeof data === "boolean") return "a bool";
  if (data instanceof Uint8Array) return "bytes";
  return isList(data) ? "a list" : isStruct(data) ? "a struct" : "a number";
}

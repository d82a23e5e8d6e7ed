import {
  isAttributes,
  isList,
  isWhollyKnown,
  listSome,
  parseDuration,
  parsePath,
  secretPaths,
  type Attributes,
  type Block,
  type Path,
  type Value,
} from "../../../kernel/index.ts";
import type { BlockedPart } from "../eval/host.ts";
import { addressOf } from "./addresses.ts";
import { conformance } from "./conformance.ts";
import { mistakeIn, type Mistake } from "./reporter.ts";
import type { Node } from "./role.ts";
import { fromCue } from "./values.ts";

/** A mistake for each of these fixed fields that a blocked part would set. */
export function underGuard(part: BlockedPart, fields: readonly string[]): Mistake[] {
  return fields
    .filter((name) => part.names(name))
    .map((name) => ({
      path: [...part.path, name],
      message: `${name} cannot stand under a guard or in a loop that reads ${listSome(part.waitsFor.map(addressOf))}`,
      positions: part.position ? [part.position] : [],
      next:
        name === "$depends_on"
          ? "Put the guard inside the list."
          : "Move it out, or decide by a literal, a tag or pravo.#Env.",
    }));
}

/** A field that pravo needs before it plans anything, and that therefore may read no resource. */
export class FixedField {
  /** Undefined if the field is absent or in error. */
  readonly value: Value | undefined;
  readonly secrets: readonly Path[] = [];

  constructor(
    private readonly node: Node | undefined,
    private readonly mistakes: Mistake[],
    schema?: Block,
    /** Whether it is enough that what it reads is known by the time the field is revealed. */
    mayRead = false,
    /** A field of it that is read in some other way. */
    omitted?: string,
  ) {
    if (!node) return;
    const name = String(node.path.at(-1));
    const known = mistakes.length;
    const {
      value: data,
      problems,
      reads,
    } = node.export(omitted === undefined ? undefined : { omit: (field) => field === omitted });
    const { value, ...marks } = fromCue(problems.length > 0 ? null : data);
    mistakes.push(...problems);
    if ((reads.length > 0 && !mayRead) || !isWhollyKnown(value)) {
      const what = reads.length > 0 ? `, but reads ${listSome(reads.map(addressOf))}` : "";
      this.refuse(
        [],
        `${name} cannot depend on a resource or data source${what}`,
        "Use a literal, a tag or pravo.#Env.",
      );
    } else if (schema && problems.length === 0) {
      mistakes.push(...conformance(data, schema, name).map((fault) => mistakeIn(node, fault)));
    }
    this.secrets = secretPaths(marks);
    if (mistakes.length === known) this.value = value;
  }

  get fields(): Attributes {
    return isAttributes(this.value) ? this.value : {};
  }

  /** Its value, which must be a string that can be shown. */
  text(): string | undefined {
    const { value } = this;
    if (value === undefined || (typeof value === "string" && value !== "" && this.secrets.length === 0))
      return value;
    this.refuse([], `${String(this.node?.path.at(-1))} must be a string that is neither empty nor sensitive`);
    return undefined;
  }

  /** Its value, which must be an address or a list of them. */
  paths(): Path[] {
    const { value } = this;
    const name = String(this.node?.path.at(-1));
    if (isList(value) && this.secrets.length > 0) {
      this.refuse([], `${name} must not be sensitive`, "Addresses are shown, so write them in clear.");
      return [];
    }
    const texts = isList(value) ? value : [this.text()].filter((text) => text !== undefined);
    return texts.flatMap((text, index) => {
      const path = typeof text === "string" && text !== "" ? parsePath(text) : undefined;
      if (path) return [path];
      const [where, what] = isList(value) ? [[index], `this entry of ${name}`] : [[], name];
      this.refuse(where, `${what} is not an address`, 'Write one such as "web.servers[0]".');
      return [];
    });
  }

  /** In milliseconds. */
  duration(name: string): number | undefined {
    const text = this.fields[name] ?? undefined;
    const duration = typeof text === "string" ? parseDuration(text) : undefined;
    if (text !== undefined && duration === undefined)
      this.refuse([name], `${name} is not a duration`, 'Write one such as "90s", "1h30m" or "7d".');
    return duration;
  }

  refuse(path: Path, message: string, next?: string): void {
    if (this.node) this.mistakes.push(mistakeIn(this.node, { path, message, next }));
  }
}

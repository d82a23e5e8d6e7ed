import { PravoError, type Diagnostic, type Position } from "../../../kernel/index.ts";
import type { Path } from "../eval/data.ts";
import { CueError, formatPath, HIDDEN_LABEL, type Problem } from "../eval/problem.ts";
import { addressOf } from "./addresses.ts";
import { adviceFor } from "./advice.ts";
import type { Fault } from "./conformance.ts";
import { isUsers } from "./generated.ts";
import type { Masker } from "./masking.ts";
import { rewordEnv } from "./prelude.ts";
import { nearest, type Hosted, type Node } from "./role.ts";
import { along, describe } from "./schema-types.ts";
import type * as syntax from "../syntax/source.ts";

/** Anything wrong with a spec, whether the loader, the evaluator or a schema found it. */
export interface Mistake extends Partial<Omit<Problem, "message">> {
  readonly message: string;
  readonly next?: string;
}

const MAX_DIAGNOSTICS = 50;
/** A longer line is generated data, and of no help in a message. */
const MAX_LINE = 1000;

/** A fault inside `node`, placed where the user wrote that part of it. */
export function mistakeIn(node: Node, { path, message, next, discreet }: Fault): Mistake {
  const positions = writtenAt(node, path).slice(0, 1);
  const isSecret = discreet !== undefined && node.hidesLabels() && node.child(path[0] ?? "")?.isKey;
  if (!isSecret) return { path: [...node.path, ...path], message, next, positions };
  return { path: node.path, message: discreet, next: "Correct the keys of the sensitive value.", positions };
}

/** Where the user wrote the part of `node` at `path`, or the nearest thing around it. */
export function writtenAt(node: Node, path: Path): syntax.Position[] {
  const positions = nearest(node, path).positions().filter(isUsers);
  return positions.length > 0 || path.length === 0 ? positions : writtenAt(node, path.slice(0, -1));
}

export class Reporter {
  /** Every instance of one mistake gets the diagnostic of the first, so that the kernel prints it once. */
  readonly #told = new Map<string, Diagnostic>();

  constructor(private readonly masker: Masker) {}

  position({ source, offset }: syntax.Position, isSensitive = false): Position {
    const { line, column, text } = source.locate(offset);
    return {
      file: source.name,
      line,
      column,
      ...(text.length <= MAX_LINE && { source: this.masker.mask(text, isSensitive) }),
    };
  }

  /** Throws unless there are none. `root` tells which node each lies in. */
  refuse(mistakes: readonly Mistake[], root?: Node): void {
    if (mistakes.length > 0) throw this.error(mistakes, root);
  }

  error(mistakes: readonly Mistake[], root?: Node): PravoError {
    const keyed = new Map<string, Mistake>();
    for (const mistake of mistakes) if (!keyed.has(keyOf(mistake))) keyed.set(keyOf(mistake), mistake);
    const diagnostics = [...keyed].slice(0, MAX_DIAGNOSTICS).map(([key, mistake]) => {
      const diagnostic = this.#told.get(key) ?? this.#diagnose(rewordEnv(mistake), root);
      this.#told.set(key, diagnostic);
      return diagnostic;
    });
    if (keyed.size > MAX_DIAGNOSTICS)
      diagnostics.push({ summary: `and ${keyed.size - MAX_DIAGNOSTICS} more` });
    return new PravoError("invalid-spec", diagnostics);
  }

  /** Runs `step`, and reports what the evaluator throws in it. */
  guard<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      throw error instanceof CueError ? this.error(error.problems) : error;
    }
  }

  #diagnose(mistake: Mistake, root: Node | undefined): Diagnostic {
    const { code, path = [] } = mistake;
    const hosted = root && hostOf(root, path);
    const inner = path.slice(hosted?.path.length);
    const attributes = hosted && hosted.tag.kind !== "output" ? along(hosted.tag.schema, inner) : [];
    const isSensitive =
      attributes.some(({ sensitive, writeOnly }) => sensitive || writeOnly) ||
      (code === "conflict" &&
        inner.length > attributes.length &&
        this.masker.isSensitive(String(path.at(-1))));

    let positions = mistake.positions?.filter(isUsers) ?? [];
    const citesSchema = positions.length < (mistake.positions?.length ?? 0);
    if (positions.length === 0 && root && path.length > 0) positions = writtenAt(root, path).slice(0, 1);

    let summary = mistake.message;
    let next = mistake.next;
    // Advice may compare thousands of names, and nobody reads so far.
    if (this.#told.size < MAX_DIAGNOSTICS) next ??= adviceFor(mistake, hosted !== undefined);
    const type = attributes[inner.length - 1]?.type;
    // A schema constrains only what has parts. A scalar's conflict may cite #Env, which is generated too.
    if (code === "conflict" && citesSchema && typeof type === "object") {
      summary = `must be ${describe(type)}`;
      next = "Write lists and sets as [...], and maps and single blocks as {...}.";
    } else if (isSensitive && (code === "conflict" || code === "invalid")) {
      summary = `has ${code === "conflict" ? "conflicting values" : "an invalid value"} (not shown, as it is sensitive)`;
    }

    const isPlain = !path.some((step) => /^[_#]/.test(String(step)));
    const shown = path.map((step, i) => mistake.shownPath?.[i] ?? step);
    const hidden = shown.indexOf(HIDDEN_LABEL);
    const home = hosted?.path ?? (isPlain ? path.slice(0, hidden < 0 ? undefined : hidden) : []);
    const rest = shown.slice(home.length);
    // The evaluator's messages leave the path out; a fault's names it.
    if (code && rest.length > 0) summary = `${formatPath(rest)}: ${summary}`;
    return {
      summary,
      ...(home.length > 0 && { address: addressOf(home) }),
      ...(hosted && rest.length > 0 && !rest.includes(HIDDEN_LABEL) && { path: rest }),
      at: positions.map((position) => this.position(position, isSensitive)),
      ...(next && { next }),
    };
  }
}

/** The same for a mistake in a comprehension or a component, however many times that is instantiated. */
function keyOf({ message, positions = [], path }: Mistake): string {
  const places = positions.filter(isUsers).map(({ source, offset }) => [source.name, offset]);
  return JSON.stringify([message, places.length > 0 ? [places, path?.at(-1)] : path]);
}

function hostOf(root: Node, path: Path): Hosted | undefined {
  let node: Node | undefined = root;
  for (const step of path) {
    node = node.child(step);
    if (!node || node.isReference()) break;
    const hosted = node.hosted();
    if (hosted) return hosted;
  }
  return undefined;
}

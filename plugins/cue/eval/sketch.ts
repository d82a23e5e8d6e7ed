/**
 * All that some expressions could unify to, however their guards, loops, indexes and disjunctions go. Nothing is
 * evaluated, so a sketch may hold too much, but never too little.
 */
import { couldSpell } from "./contributions.ts";
import { isList, isStruct, Secret, UNKNOWN } from "./data.ts";
import { type Computed, type Expr, isScalar, type Of } from "./expr.ts";
import { predictLabel } from "./predicted-labels.ts";
import { isValue } from "./handle.ts";
import { isRegular, type Label, stepOf } from "./labels.ts";
import { lookAhead, type Source, subexpressions } from "./syntactic.ts";
import type { Env, Vertex } from "./vertex.ts";

/** An expression, with what stands in for each environment that it has only once it is evaluated. */
export interface Term {
  readonly expr: Expr;
  readonly env: Env;
  /** Innermost last: the struct itself, or what a `for` iterates over. */
  readonly scopes: readonly (Sketch | Term | undefined)[];
}

/** The expressions are recursive, or too many. */
export class TooIntricate extends Error {}

const MAX_STEPS = 50_000;
const MAX_DEPTH = 200;

/** What the sketches of one question share. */
export class Budget {
  #steps = 0;
  #depth = 0;

  within<T>(job: () => T): T {
    if (++this.#steps > MAX_STEPS || ++this.#depth > MAX_DEPTH) throw new TooIntricate();
    const result = job();
    this.#depth--;
    return result;
  }
}

export function termOf({ expr, env, unborn = 0 }: Source): Term {
  return { expr, env, scopes: Array.from({ length: unborn }, () => undefined) };
}

const sourceOf = ({ expr, env, scopes }: Term): Source => ({ expr, env, unborn: scopes.length });

/** A field, or without a label a pattern or an element. */
interface Entry {
  readonly label: Label | Expr | undefined;
  readonly value: Term;
  /** It comes only together with a mark, so that nothing is declared in it. */
  isSetting?: boolean;
}

const isKnown = (label: Entry["label"]): label is Label =>
  label !== undefined && (typeof label !== "object" || !("op" in label));

export class Sketch {
  readonly scalars: Expr[] = [];
  /** It may be any data: what the host supplies, or what a builtin returns. */
  isOpaque = false;
  /** It may be a struct that the host supplies a value for. */
  isMarked = false;
  /** What builtins were given, and may have put anywhere in it. */
  readonly #ingredients: Term[] = [];
  readonly #entries: Entry[] = [];
  readonly #named = new Map<Label, Entry[]>();
  readonly #unnamed: Entry[] = [];
  readonly #lazy: { readonly expr: Of<"lazy">; readonly env: Env }[] = [];
  readonly #following = new Set<Vertex>();
  /** The fields that it has referred to while it was being drawn, and which must then gain nothing. */
  readonly #asked = new Set<Label | undefined>();

  constructor(
    terms: readonly Term[],
    private readonly budget: Budget,
  ) {
    for (const term of terms) this.#add(term);
  }

  names(label: Label): boolean {
    return this.#named.has(label);
  }

  /** One field or, without a label, one that no entry names. */
  field(label: Label | undefined): Sketch {
    const sketch = new Sketch([], this.budget);
    sketch.#take(this, label, this.#entriesFor(label));
    return sketch;
  }

  /** The parts in which a marked struct would be declared. */
  members(): Sketch[] {
    const open = this.#entries.filter(({ isSetting }) => !isSetting);
    const labels = new Set(open.map(({ label }) => (isKnown(label) ? label : undefined)));
    const fields = [...labels].filter((label) => label === undefined || isRegular(label));
    return [
      ...fields.map((label) => this.field(label)),
      ...this.#ingredients.map((term) => new Sketch([term], this.budget)),
    ];
  }

  #entriesFor(wanted: Label | undefined): Entry[] {
    if (wanted === undefined) return this.#unnamed;
    const mayBe = ({ label }: Entry) =>
      !label || isKnown(label) || (typeof wanted === "string" && couldSpell(label, wanted) !== false);
    return [...(this.#named.get(wanted) ?? []), ...(isRegular(wanted) ? this.#unnamed.filter(mayBe) : [])];
  }

  #put(label: Entry["label"], value: Term): void {
    const asked = [...this.#asked];
    const isLate = isKnown(label) ? asked.includes(label) : asked.some((each) => each && isRegular(each));
    if (isLate || asked.includes(undefined)) throw new TooIntricate();
    const entry = { label, value };
    this.#entries.push(entry);
    if (!isKnown(label)) this.#unnamed.push(entry);
    else if (!this.#named.get(label)?.push(entry)) this.#named.set(label, [entry]);
  }

  /** Like each method that it calls, this tells whether what it adds is sure to be marked. */
  #add(term: Term): boolean {
    const known = this.#entries.length;
    const isMarked = this.budget.within(() => this.#draw(term));
    if (isMarked) for (const entry of this.#entries.slice(known)) entry.isSetting = true;
    return isMarked;
  }

  #addAll(terms: readonly Term[]): boolean {
    return terms.map((term) => this.#add(term)).includes(true);
  }

  #addEither(terms: readonly Term[]): boolean {
    return terms.length > 0 && !terms.map((term) => this.#add(term)).includes(false);
  }

  #draw(term: Term): boolean {
    const { expr, env, scopes } = term;
    const inner = (each: Expr, ...more: Term["scopes"]): Term => ({
      expr: each,
      env,
      scopes: [...scopes, ...more],
    });
    switch (expr.op) {
      case "struct": {
        for (const { label, value } of expr.fields) this.#put(label, inner(value, this));
        for (const [label, values] of expr.optional)
          for (const value of values) this.#put(label, inner(value, this));
        return this.#addAll([...expr.computed, ...expr.embedded].map((each) => inner(each, this)));
      }
      case "dynamic":
        this.#put(expr.label, inner(expr.value));
        return false;
      case "pattern":
        this.#put(undefined, inner(expr.value, undefined));
        return false;
      case "list":
        for (const each of [...expr.elements, expr.rest]) if (each) this.#put(undefined, inner(each));
        return false;
      case "comprehension": {
        const opened: Term["scopes"][number][] = [];
        for (const { kind, expr: operand } of expr.clauses)
          if (kind !== "if") opened.push(kind === "for" ? inner(operand, ...opened) : undefined);
        this.#add(inner(expr.body, ...opened));
        return false;
      }
      case "and":
        return this.#addAll(expr.terms.map((each) => inner(each)));
      case "or":
        return this.#addEither(expr.terms.map((each) => inner(each)));
      case "close":
        return this.#add(inner(expr.body));
      case "aliased":
        return this.#add(inner(expr.body, undefined));
      case "possible":
        this.#addAll(expr.sources.map(termOf));
        return false;
      case "mark":
        this.isMarked ||= expr.mark.supplied;
        return expr.mark.supplied;
      case "lazy":
        this.#lazy.push({ expr, env });
        return false;
      case "data":
        this.#drawData(expr.value, term);
        return false;
      default:
        if (!isScalar(expr)) return this.#follow(term);
        this.scalars.push(expr);
        return false;
    }
  }

  #drawData(value: Computed, term: Term): void {
    const { at } = term.expr;
    const part = (each: Computed): Term => ({ ...term, expr: { op: "data", at, value: each } });
    if (isList(value)) for (const each of value) this.#put(undefined, part(each));
    else if (isStruct(value)) for (const [name, each] of value) this.#put(name, part(each));
    else if (typeof value === "string") this.scalars.push({ op: "atom", at, value });
    else if (isValue(value)) throw new TooIntricate();
    else this.isOpaque ||= value === UNKNOWN || value instanceof Secret;
  }

  #follow(term: Term): boolean {
    const { expr, env, scopes } = term;
    const source = sourceOf(term);
    const target = lookAhead(source);
    if (target) return this.#copy(target);
    switch (expr.op) {
      case "select":
        return this.#read({ ...term, expr: expr.target }, expr.label);
      case "index": {
        const key = predictLabel({ ...source, expr: expr.index });
        return this.#read({ ...term, expr: expr.target }, key === UNKNOWN ? undefined : key);
      }
      case "field":
        return this.#read(scopes.at(-1 - expr.up), expr.label);
      case "element":
        return this.#read(scopes.at(-1 - expr.up), undefined);
      case "let": {
        const born = Math.max(0, expr.up - scopes.length);
        const kept = scopes.slice(0, scopes.length + born - expr.up);
        return this.#add({ expr: expr.binding.expr, env: env.up(born), scopes: kept });
      }
      case "call":
      case "slice":
        this.isOpaque = true;
        this.#ingredients.push(...subexpressions(source).map((each) => ({ ...term, expr: each.expr })));
        return false;
      default:
        throw new TooIntricate();
    }
  }

  #copy(vertex: Vertex): boolean {
    if (this.#following.has(vertex)) return false;
    this.#following.add(vertex);
    const isMarked = this.#addAll(vertex.conjuncts.map(termOf));
    this.#following.delete(vertex);
    return isMarked;
  }

  /** Adds the field that a reference leads to or, without a label, any field. */
  #read(holder: Term["scopes"][number], label: Label | undefined): boolean {
    if (!holder) throw new TooIntricate();
    const from = holder instanceof Sketch ? holder : new Sketch([holder], this.budget);
    // From outside, the fields of a marked struct are the host's.
    this.isOpaque ||= from.isMarked && from !== holder;
    return this.#take(from, label, label === undefined ? from.#entries : from.#entriesFor(label));
  }

  #take(from: Sketch, label: Label | undefined, entries: readonly Entry[]): boolean {
    from.#asked.add(label);
    this.isOpaque ||= from.isOpaque;
    this.#ingredients.push(...from.#ingredients);
    const types = from.#lazy.flatMap(({ expr, env }) => {
      if (label === undefined) throw new TooIntricate();
      const type = expr.field(String(stepOf(label)));
      return type ? { expr: type, env, scopes: [] } : [];
    });
    return this.#addEither([...entries.map(({ value }) => value), ...types]) && !from.isOpaque;
  }
}

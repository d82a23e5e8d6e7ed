import type { Position } from "../syntax/source.ts";
import type { Part } from "./blocked.ts";
import type { Secrecy } from "./data.ts";
import type { Cell } from "./places.ts";
import type { Vertex } from "./vertex.ts";

/**
 * What a value owes to the host: the cells that it read, the blocked parts that it met, and whether it
 * is sensitive. Traces form a graph, so joining two costs the same however much they hold. Most values
 * have none.
 */
export class Trace {
  /** Set once a cell in it has changed. */
  expired = false;
  #users: (Trace | Vertex)[] = [];

  constructor(
    readonly sensitive: Secrecy | false,
    readonly inputs: readonly Trace[] = [],
    private readonly about?: { readonly cell?: Cell; readonly part?: Part; readonly gate?: Gate },
  ) {
    for (const input of inputs) {
      input.usedBy(this);
      this.expired ||= input.expired;
    }
  }

  get isJoin(): boolean {
    return this.inputs.length === 2;
  }

  get cell(): Cell | undefined {
    return this.about?.cell;
  }

  get part(): Part | undefined {
    return this.about?.part;
  }

  get gate(): Gate | undefined {
    return this.about?.gate;
  }

  usedBy(user: Trace | Vertex): void {
    if (this !== SENSITIVE.secret && this !== SENSITIVE.echo) this.#users.push(user);
  }

  /** Expires this and every trace made from it, and returns the vertices that had one of them. */
  expire(): Vertex[] {
    const vertices: Vertex[] = [];
    const traces: Trace[] = [this];
    for (const trace of traces) {
      trace.expired = true;
      for (const user of trace.#users.splice(0)) {
        if (user instanceof Trace) traces.push(user);
        else vertices.push(user);
      }
    }
    return vertices;
  }

  /** This and every trace that it is made from, looking only into those that `enters` accepts. */
  flatten(enters?: (trace: Trace) => boolean): Trace[] {
    const seen = new Set<Trace>();
    const found: Trace[] = [];
    const pending: Trace[] = [this];
    for (let trace = pending.pop(); trace; trace = pending.pop()) {
      if (seen.has(trace)) continue;
      seen.add(trace);
      found.push(trace);
      if (enters?.(trace) ?? true) pending.push(...trace.inputs.toReversed());
    }
    return found;
  }
}

/** Where a clause or a computed label is written that decides whether a conjunct is there at all. */
export type Gate = Position;

export type Taint = Trace | undefined;

export const SENSITIVE: Record<Secrecy, Trace> = { secret: new Trace("secret"), echo: new Trace("echo") };

export const stricter = (a: Secrecy | false, b: Secrecy | false = false) => (b === "secret" ? b : a || b);

export function join(a: Taint, b: Taint): Taint {
  if (!a || a === b) return b;
  if (!b || covers(a, b)) return a;
  return covers(b, a) ? b : new Trace(stricter(a.sensitive, b.sensitive), [a, b]);
}

/** The same dependencies, for something that reveals nothing of them. */
export function declassified(taint: Taint): Taint {
  if (taint === SENSITIVE.secret || taint === SENSITIVE.echo) return undefined;
  return taint?.sensitive ? new Trace(false, [taint]) : taint;
}

export function gated(taint: Taint, gate: Gate | undefined): Taint {
  return taint && new Trace(taint.sensitive, [taint], { gate });
}

/** The gates that a conjunct with this taint came through. */
export function gatesIn(taint: Taint): Trace[] {
  return taint?.flatten(({ isJoin }) => isJoin).filter(({ gate }) => gate) ?? [];
}

export function without(taint: Taint, gates: ReadonlySet<Trace>): Taint {
  const leaves = taint?.flatten(({ isJoin }) => isJoin).filter((each) => !each.isJoin && !gates.has(each));
  return leaves?.reduce<Taint>(join, undefined);
}

function covers(whole: Trace, piece: Trace): boolean {
  return whole.isJoin && whole.inputs.includes(piece);
}

/** What a blocked part could read or declare once it is expanded. */
import { mayAdd, type Part } from "./blocked.ts";
import { isScalar } from "./expr.ts";
import { declaredBy, placeSeenFrom } from "./hosted.ts";
import { isRegular, type Label } from "./labels.ts";
import { expand } from "./machine.ts";
import type { Place } from "./places.ts";
import { lookAhead, type Source, subexpressions } from "./syntactic.ts";
import { labelsOf } from "./tasks.ts";
import type { Env, State, Vertex } from "./vertex.ts";

export interface Prospects {
  /** The declared structs that could be read. */
  readonly places: Set<Place>;
  /** The other blocked parts that could be read from. */
  readonly parts: Set<Part>;
}

interface Findings extends Prospects {
  marks: boolean;
}

export const prospects = (sources: readonly Source[]): Prospects => explore(sources, false);

/** Whether a marked struct could come of them. Each of thousands may refer to one large table, and is asked. */
export const mayYieldMarks = (sources: readonly Source[]): boolean => explore(sources, true).marks;

/** With `marksOnly` it passes over operands, looks into the user's structs last, and stops at the first mark. */
function explore(sources: readonly Source[], marksOnly: boolean): Findings {
  const found: Findings = { places: new Set(), parts: new Set(), marks: false };
  const seen = { value: new Set<unknown>(), operand: new Set<unknown>() };
  // An operand is used up by an operator, so a marked struct in it goes nowhere.
  const pending = sources.map((source): { item: Source | Vertex; from: Env; operand: boolean } => ({
    item: source,
    from: source.env,
    operand: false,
  }));
  const postponed: (() => void)[] = [];
  for (let next = 0; !(marksOnly && found.marks); next++) {
    while (next === pending.length && postponed.length > 0) postponed.pop()?.();
    const lead = pending[next];
    if (!lead) break;
    const { item, from, operand } = lead;
    const queue = (items: Iterable<Source | Vertex>, used = operand) => {
      if (marksOnly && used) return;
      for (const each of items)
        pending.push({ item: each, from: "env" in each ? each.env : from, operand: used });
    };
    const visited = operand ? seen.operand : seen.value;
    if ("expr" in item) {
      const { expr } = item;
      if (expr.op === "let" && visited.has(expr)) continue;
      if (expr.op === "let") visited.add(expr);
      from.vertex.machine.spend(1, from.vertex);
      found.marks ||= !operand && (expr.op === "mark" || expr.op === "lazy");
      const target = lookAhead(item);
      queue(target ? [target] : subexpressions(item), operand || isScalar(expr));
    } else if (!visited.has(item)) {
      visited.add(item);
      const state = item.rooted ? expand(item) : undefined;
      const declared = state && declaredBy(state);
      const place = declared && placeSeenFrom(declared, from);
      if (item.regular && !declared && !marksOnly)
        for (const { part } of state?.trace?.flatten() ?? []) if (part) found.parts.add(part);
      if (place) found.places.add(place);
      else if (declared?.hosting?.mark.supplied) continue;
      else if (item.regular && state?.shape && !state.hosting && !state.alternatives && !state.unknown) {
        const { shape, blocked, trace } = state;
        const enter = () => {
          queue([...shape.arcs.values()].filter(({ label = "" }) => isRegular(label)));
          queue(blocked.flatMap((part) => part.sources));
          for (const { cell } of trace?.flatten() ?? []) if (cell) found.places.add(cell.place);
        };
        if (marksOnly) postponed.push(enter);
        else enter();
      } else {
        queue(item.conjuncts);
        for (const { cell } of item.conjuncts.flatMap(({ derivation }) => derivation.taint?.flatten() ?? []))
          if (cell) found.places.add(cell.place);
      }
    }
  }
  return found;
}

/** Where the constraints of a struct hold marked structs, which any data that they apply to brings about. */
interface Latent {
  readonly inPatterns: boolean;
  readonly inOptional: readonly Label[];
}

const latents = new WeakMap<State, Latent>();

function latentIn(state: State): Latent {
  let latent = latents.get(state);
  if (latent) return latent;
  const patterns: Source[] = [];
  const inOptional: Label[] = [];
  for (const { expr, env } of state.shape?.literals ?? []) {
    if (expr.op !== "struct") continue;
    for (const field of expr.computed) if (field.op === "pattern") patterns.push({ expr: field, env });
    for (const [label, values] of expr.optional)
      if (mayYieldMarks(values.map((value) => ({ expr: value, env })))) inOptional.push(label);
  }
  latents.set(state, (latent = { inPatterns: mayYieldMarks(patterns), inOptional }));
  return latent;
}

/** Whether a pattern, an optional field or a list's `...` could make a marked struct of what a part adds. */
export function meetsMarks(part: Part): boolean {
  const { vertex, sources } = part;
  if (!vertex.regular) return false;
  const state = expand(vertex);
  // An unknown value may have any shape, and so meet any constraint or guard.
  if (state.unknown || sources.some(({ expr }) => expr.op === "data")) return mayYieldMarks(vertex.conjuncts);
  const isNew = (label: Label) => isRegular(label) && state.shape?.arcs.get(label)?.presence !== "regular";
  const { inPatterns, inOptional } = latentIn(state);
  if (inPatterns && sources.some(({ expr }) => labelsOf(expr)?.some(isNew) ?? true)) return true;
  return inOptional.some((label) => isNew(label) && mayAdd(part, label));
}

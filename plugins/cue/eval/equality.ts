import { sameAtom } from "./atoms.ts";
import { isClosed } from "./closedness.ts";
import { type Data, isList, isStruct } from "./data.ts";
import { exportData } from "./export.ts";
import { gravest, isStop, type Stop } from "./failure.ts";
import { declaredBy } from "./hosted.ts";
import { isRegular, type Label } from "./labels.ts";
import { follow } from "./lookup.ts";
import { expand } from "./machine.ts";
import { sameBound } from "./scalars.ts";
import { type Conjunct, type State, Vertex } from "./vertex.ts";

/** `==` on structs and lists, which must be concrete all through. */
export function equalData(left: State, right: State): boolean | Stop {
  if (left.kinds !== right.kinds) return false;
  const a = exportData(left);
  const b = exportData(right);
  return isStop(a) || isStop(b) ? (gravest([a, b]) ?? false) : sameData(a, b);
}

function sameData(a: Data, b: Data | undefined): boolean {
  if (b === undefined) return false;
  if (isList(a))
    return isList(b) && a.length === b.length && a.every((part, index) => sameData(part, b[index]));
  if (!isStruct(a)) return !isList(b) && !isStruct(b) && sameAtom(a, b);
  return isStruct(b) && a.size === b.size && [...a].every(([name, part]) => sameData(part, b.get(name)));
}

/** Whether two values, concrete or not, are the same. As data, defaults are taken and only regular fields count. */
export function sameState(first: State, second: State, asData = false): boolean {
  const [a, b] = [only(first), only(second)];
  if (a === b) return true;
  a.vertex.machine.spend(1, a.vertex);
  if (a.work ?? b.work) return false;
  if (a.failure ?? b.failure) return a.failure?.code === b.failure?.code;
  if (a.unknown || b.unknown || a.blocked.length + b.blocked.length > 0) {
    return !a.vertex.trial && sameSet(a.vertex.conjuncts, b.vertex.conjuncts, (x, y) => x.expr === y.expr);
  }
  if (a.alternatives ?? b.alternatives) {
    return sameSet(
      a.alternatives ?? [],
      b.alternatives ?? [],
      (x, y) => x.preferred === y.preferred && sameArc(x.vertex, y.vertex, asData),
    );
  }
  if (a.hosting?.original ?? b.hosting?.original) return declaredBy(a) === declaredBy(b);
  if (a.kinds !== b.kinds || a.builtin?.builtin !== b.builtin?.builtin || a.hosting?.mark !== b.hosting?.mark)
    return false;
  if (a.atom !== undefined || b.atom !== undefined)
    return a.atom !== undefined && b.atom !== undefined && sameAtom(a.atom, b.atom);
  if (a.isStruct || a.isList || b.isStruct || b.isList) return sameParts(a, b, asData);
  return sameSet(a.bounds, b.bounds, sameBound) && sameSet(a.validators, b.validators, (x, y) => x.same(y));
}

function only(state: State): State {
  const [sole, other] = state.alternatives ?? [];
  return sole && !other ? expand(sole.vertex) : state;
}

function sameSet<T>(a: readonly T[], b: readonly T[], same: (x: T, y: T) => boolean): boolean {
  return a.length === b.length && a.every((x) => b.some((y) => same(x, y)));
}

function sameArc(a: Vertex, b: Vertex, asData: boolean): boolean {
  return asData ? sameState(follow(a), follow(b), true) : sameState(expand(a), expand(b));
}

function sameParts(a: State, b: State, asData: boolean): boolean {
  if (!a.shape || !b.shape) return false;
  if (!asData && (isClosed(a) !== isClosed(b) || !a.shape.fixed !== !b.shape.fixed)) return false;
  if (!asData && !sameOptionalFields(a, b)) return false;
  const counted = ({ label = "", presence }: Vertex) =>
    asData ? presence === "regular" && isRegular(label) : presence !== "optional";
  const [ours, theirs] = [a.shape, b.shape].map(({ arcs }) => [...arcs.values()].filter(counted));
  if (!ours || ours.length !== theirs?.length) return false;
  return ours.every((arc) => {
    const other = b.shape?.arcs.get(arc.label ?? "");
    return other?.presence === arc.presence && sameArc(arc, other, asData);
  });
}

function sameOptionalFields(a: State, b: State): boolean {
  const ours = optionalFields(a);
  const theirs = optionalFields(b);
  if (ours.size !== theirs.size) return false;
  return [...ours].every(([label, conjuncts]) => {
    const others = theirs.get(label);
    if (!others) return false;
    if (sameSet(conjuncts, others, (x, y) => x.expr === y.expr)) return true;
    // Only those without fields are compared, since an optional field may hold the very struct that it is in.
    const [x, y] = [conjuncts, others].map((each) =>
      expand(new Vertex(a.vertex.machine, a.vertex, label, each)),
    );
    return (
      x !== undefined &&
      y !== undefined &&
      !x.shape &&
      !x.alternatives?.some(({ vertex }) => vertex.state?.shape) &&
      sameState(x, y)
    );
  });
}

/** The conjuncts of the fields that are only optional. */
function optionalFields({ shape }: State): Map<Label, Conjunct[]> {
  const fields = new Map<Label, Conjunct[]>();
  for (const { expr, env, derivation } of shape?.literals ?? []) {
    for (const [label, values] of expr.op === "struct" ? expr.optional : []) {
      if ((shape?.arcs.get(label)?.presence ?? "optional") !== "optional") continue;
      fields.set(label, [
        ...(fields.get(label) ?? []),
        ...values.map((value) => ({ expr: value, env, derivation })),
      ]);
    }
  }
  return fields;
}

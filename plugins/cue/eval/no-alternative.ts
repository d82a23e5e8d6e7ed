/** The error of a disjunction whose terms have all failed. */
import { describe } from "./describe.ts";
import { Failure } from "./failure.ts";
import { type State, Vertex } from "./vertex.ts";
import type { Work } from "./work.ts";

const MOST_REASONS = 6;
const LONGEST_REASON = 300;

export function noAlternative(failures: readonly Failure[], state: State, work: Work): Failure {
  const custom = failures.filter(({ details }) => details.custom);
  const shown = custom.length > 0 ? custom : failures;
  const incomplete = failures.some((failure) => failure.incomplete);
  const premature = failures.some(({ details }) => details.premature);
  const reasons = [...new Set(shown.map((failure) => reason(failure, state.vertex)))];
  const given = state.atom === undefined ? "" : ` ${describe(state.atom)}`;
  const listed = reasons.slice(0, MOST_REASONS).join("; ") + (reasons.length > MOST_REASONS ? "; ..." : "");
  const message = custom.length > 0 ? listed : `no alternative fits${given}: ${listed}`;
  // The terms of a disjunction are usually a schema's, and what they met is the user's.
  const terms = new Set(
    work.disjunctions.flatMap(({ conjunct }) => [
      conjunct.expr.at,
      ...conjunct.expr.terms.map(({ at }) => at),
    ]),
  );
  const positions = [work.atomAt, ...shown.flatMap((failure) => failure.positions)];
  const counts = new Map<unknown, number>();
  for (const at of positions) counts.set(at, (counts.get(at) ?? 0) + 1);
  const met = [...new Set(positions)].filter((at) => !terms.has(at));
  const ordered = [...met.sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0)), ...terms];
  const code = shown.every((failure) => failure.code === "cycle")
    ? "cycle"
    : incomplete
      ? "incomplete"
      : "conflict";
  return new Failure(code, message, ordered, { incomplete, premature, custom: custom.length > 0 });
}

function reason({ message, vertex }: Failure, around: Vertex): string {
  const path = vertex?.isBelow(around) ? vertex.shownPath.slice(around.path.length) : [];
  const text = message.length > LONGEST_REASON ? `${message.slice(0, LONGEST_REASON)}...` : message;
  return path.length > 0 ? `${path.join(".")}: ${text}` : text;
}

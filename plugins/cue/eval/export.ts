/** Turns values into plain data. */
import { type Data, type HostData, Secret, UNKNOWN } from "./data.ts";
import { premature, type Stop } from "./failure.ts";
import { resolve } from "./lookup.ts";
import { partsOf } from "./order.ts";
import { join } from "./trace.ts";
import { incomplete, inspect } from "./validate.ts";
import type { State } from "./vertex.ts";

/** The value of a vertex that must be concrete and known all through. */
export function exportData(state: State): Data | Stop {
  const { failures, cause } = inspect(state.vertex, "concrete");
  state.vertex.machine.note(cause);
  if (failures[0]) return failures[0];
  let stop: Stop | undefined;
  const data = convert(state, (part, unknown) => {
    stop ??= unknown ? UNKNOWN : part.work ? premature(part.vertex.at) : incomplete(part);
  });
  // With no hole in it, and no secrets asked for, it is plain data.
  return stop ?? (data as Data);
}

/** The value of a state that was found to be concrete, with its unknowns and secrets. */
export function exportForHost(state: State): HostData {
  return convert(state, () => undefined, true);
}

function convert(state: State, onHole: (state: State, unknown: boolean) => void, secrets = false): HostData {
  const { machine } = state.vertex;
  // What led here, such as a sensitive index, bears on every part.
  const via = machine.trace;
  machine.note(state.trace);
  const composite = (state.isList || state.isStruct) && !state.unknown;
  const secret = secrets && (composite ? state.shape?.secret : machine.trace?.sensitive);
  const unknown = state.unknown || state.blocked.length > 0;
  let value: HostData = UNKNOWN;
  if (state.work) state.work.peeked = true;
  if (composite && !state.work) {
    const parts = partsOf(state).map((arc): [string, HostData] => {
      const outer = machine.trace;
      machine.trace = via;
      const part = convert(resolve(arc, undefined), onHole, secrets && secret !== "secret");
      machine.trace = join(outer, machine.trace);
      return [arc.label as string, part];
    });
    if (!unknown) value = state.isList ? parts.map(([, part]) => part) : new Map(parts);
    else if (secrets && machine.trace?.sensitive) return new Secret(UNKNOWN, machine.trace.sensitive);
  } else if (state.atom !== undefined && !state.alternatives && !unknown) {
    value = state.atom;
    machine.spend(
      typeof value === "string" || value instanceof Uint8Array ? value.length / 16 : 1,
      state.vertex,
    );
  }
  if (value === UNKNOWN) onHole(state, unknown);
  return secret ? new Secret(value, secret) : value;
}

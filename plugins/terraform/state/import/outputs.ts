import {
  PravoError,
  type Address,
  type Evaluation,
  type Marked,
  type Path,
} from "../../../../kernel/host.ts";
import { Names } from "../addresses.ts";
import type { OutputNote } from "../origin.ts";
import { typeOf } from "../values.ts";
import { cueAddress, isIdentifier, reference, type Expr, type Field } from "./cue.ts";
import type { TfState } from "./read.ts";
import type { Wiring } from "./wiring.ts";

/** Each keeps its name, unless the spec uses that for something else. */
export function outputsOf(state: TfState, wiring: Wiring, root: Evaluation, labels: Iterable<string>) {
  const taken = [...state.outputs.keys()].filter((name) => isField(root, name));
  const names = new Names([...labels, ...taken]);
  const declared: [Path, Expr][] = [];
  const records = new Map<Address, Marked>();
  const notes = [...state.outputs].map(
    ([name, { value, type, sensitive = false, deprecated }]): OutputNote => {
      const note: OutputNote = { name, type: type ?? typeOf(value), sensitive, deprecated };
      const wired = wiring.output({ value, sensitive: sensitive ? [[]] : [] });
      if (!wired) return { ...note, value };

      const path = [names.take(name)];
      const fields: Field[] = [
        ["value", wired.expr],
        ...(sensitive ? [["sensitive", { source: "true" }] as const] : []),
      ];
      declared.push([path, { of: reference(["pravo", "#Output"]), fields }]);
      // With other marks than a plan derives from the spec, it would show as changed.
      records.set(cueAddress(path), { value, sensitive: sensitive ? [[]] : wired.secrets });
      return { ...note, address: cueAddress(path) };
    },
  );
  return { declared, records, notes };
}

function isField(root: Evaluation, name: string): boolean {
  if (!isIdentifier(name)) return root.discover().nodes.some(({ address }) => address === cueAddress([name]));
  try {
    root.inspect(name);
    return true;
  } catch (error) {
    if (error instanceof PravoError) return false;
    throw error;
  }
}

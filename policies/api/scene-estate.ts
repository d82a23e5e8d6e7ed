import type { Ask } from "../runtime/estate.ts";
import { matcher } from "../runtime/patterns.ts";
import type { Packed, Query } from "../runtime/protocol.ts";
import { encode, unknownsIn } from "./drafts.ts";

/** What the estate knows of a resource, and a plan does not show. */
export interface Ties {
  /** The addresses that it depends on directly. */
  readonly dependsOn?: readonly string[];
  readonly provider?: { readonly addr?: string; readonly source?: string; readonly settings?: unknown };
}

export interface ResourceDraft extends Ties {
  readonly addr: string;
  readonly type: string;
  readonly attributes?: unknown;
}

/** A change with its defaults filled in. */
export interface Outcome extends Ties {
  readonly addr: string;
  readonly type: string;
  readonly action: string;
  readonly after?: unknown;
  readonly unknown?: readonly string[];
  readonly from?: string | null;
  readonly deposed?: boolean;
}

type Entry = ResourceDraft & Pick<Outcome, "unknown">;

/** Answers from `before`, with `changes` laid over it. */
export function estateOf(before: readonly ResourceDraft[], changes: readonly Outcome[]): Ask {
  const all = after(before.map(checked), changes).sort((a, b) => (a.addr < b.addr ? -1 : 1));
  const test = ({ method, subject }: Query): ((entry: Entry) => unknown) => {
    switch (method) {
      case "get":
        return ({ addr }) => addr === subject;
      case "ofType": {
        const matches = matcher([subject]);
        return ({ type }) => matches(type);
      }
      case "dependencies": {
        const { dependsOn = [] } = all.find(({ addr }) => addr === subject) ?? {};
        return ({ addr }) => dependsOn.includes(addr);
      }
      case "dependents":
        return ({ dependsOn }) => dependsOn?.includes(subject);
    }
  };
  return async (query) => {
    // A real answer comes long after a hook that does not wait for it has returned.
    for (let turn = 0; turn < 100; turn++) await Promise.resolve();
    return all.filter(test(query)).map(pack);
  };
}

function checked(draft: ResourceDraft): ResourceDraft {
  const { addr, type, attributes: _, dependsOn: __, provider: ___, ...rest } = draft;
  const [stray] = Object.keys(rest);
  if (stray !== undefined) throw new TypeError(`a resource of the estate has no "${stray}"`);
  if (typeof addr !== "string" || typeof type !== "string")
    throw new TypeError("each resource of the estate needs an addr and a type");
  return draft;
}

function after(before: readonly ResourceDraft[], changes: readonly Outcome[]): Entry[] {
  const movedTo = new Map(changes.flatMap(({ addr, from }) => (from ? [[from, addr] as const] : [])));
  const moved = (addr: string) => movedTo.get(addr) ?? addr;
  const all = new Map<string, Entry>(
    before.map(({ addr, dependsOn, ...rest }) => [
      moved(addr),
      { ...rest, addr: moved(addr), dependsOn: dependsOn?.map(moved) },
    ]),
  );
  for (const { addr, type, action, deposed, unknown, ...change } of changes) {
    if (deposed || action === "read") continue;
    const old = all.get(addr);
    const {
      after: attributes = old?.attributes,
      dependsOn = old?.dependsOn,
      provider = old?.provider,
    } = change;
    if (action === "delete" || action === "forget") all.delete(addr);
    else all.set(addr, { addr, type, attributes, unknown, dependsOn, provider });
  }
  return [...all.values()];
}

function pack({ addr, type, attributes = {}, unknown = [], provider: given }: Entry): Packed {
  const { settings = {}, ...names } = given ?? {};
  const provider = {
    addr: "$provider",
    source: "test/provider",
    ...names,
    settings,
    unknown: unknownsIn(settings),
  };
  const whole = { addr, type, attributes, unknown: [...unknown, ...unknownsIn(attributes)], provider };
  return { head: { addr, type }, text: encode(whole) };
}

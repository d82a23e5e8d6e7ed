import {
  digestOf,
  is,
  isAttributes,
  listOf,
  optional,
  PravoError,
  shaped,
  VersionConflict,
} from "../../kernel/index.ts";
import type { Store, StoredObject, Value } from "../../kernel/index.ts";
import type { Files } from "./messages.ts";

export const PLUGIN = "policy-sandbox";

/** One object for all, so that a push is atomic and a root without policies pays one read. */
export const KEY = "policies.json";
const FORMAT = 1;
const MAX_ATTEMPTS = 20;

export interface Pushed {
  readonly name: string;
  readonly entry: string;
  readonly files: Files;
  readonly actor: string;
  readonly time: string;
}

/** One push or removal. It is kept with the policies, so that neither is written without the other. */
export interface Revision {
  readonly actor: string;
  readonly time: string;
  readonly reason?: string;
  /** `digest` is of the code that was pushed, or removed. */
  readonly changes: readonly { readonly name: string; readonly outcome: string; readonly digest: string }[];
}

interface Document {
  readonly policies: readonly Pushed[];
  readonly history: readonly Revision[];
}

const isHistory = listOf(
  shaped<Revision>({
    actor: is.string,
    time: is.time,
    reason: optional(is.string),
    changes: listOf(
      shaped<Revision["changes"][0]>({ name: is.string, outcome: is.string, digest: is.string }),
    ),
  }),
);

export async function readPushed(storage: Store): Promise<readonly Pushed[]> {
  return decode(await storage.get(KEY), storage).policies;
}

/** Oldest first. */
export async function readRevisions(storage: Store): Promise<readonly Revision[]> {
  return decode(await storage.get(KEY), storage).history;
}

/** Writes what `change` makes of the pushed policies, whoever else is pushing, and gives those it started from, and what changed. */
export async function updatePushed(
  storage: Store,
  change: (current: readonly Pushed[]) => readonly Pushed[],
  by: Omit<Revision, "changes">,
): Promise<{ before: readonly Pushed[]; changes: Revision["changes"] }> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    const found = await storage.get(KEY);
    const { policies: current, history: earlier } = decode(found, storage);
    const policies = change(current).toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const changes = changesBetween(current, policies);
    if (changes.length === 0) return { before: current, changes };
    const history = [...earlier, { ...by, changes }];
    const body = new TextEncoder().encode(
      `${JSON.stringify({ format: FORMAT, policies, history }, null, 2)}\n`,
    );
    try {
      await storage.put(KEY, body, found?.version ?? "absent");
      return { before: current, changes };
    } catch (error) {
      if (!(error instanceof VersionConflict)) throw error;
    }
  }
  throw new PravoError("failed", {
    summary: `${KEY} in ${storage.location} keeps changing under other writers`,
    next: "Run the command again.",
  });
}

function changesBetween(before: readonly Pushed[], after: readonly Pushed[]): Revision["changes"] {
  const told = ({ name, entry, files }: Pushed, outcome: string) => ({
    name,
    outcome,
    digest: digestOf([entry, files]),
  });
  const isIn = (policies: readonly Pushed[], { name }: Pushed) =>
    policies.some((other) => other.name === name);
  return [
    ...after
      .filter((policy) => !before.includes(policy))
      .map((policy) => told(policy, isIn(before, policy) ? "updated" : "added")),
    ...before.filter((policy) => !isIn(after, policy)).map((policy) => told(policy, "removed")),
  ];
}

function decode(found: StoredObject | undefined, { location }: Store): Document {
  if (!found) return { policies: [], history: [] };
  const { format, policies, history = [] } = parse(found.body);
  if (format === FORMAT && Array.isArray(policies) && policies.every(isPushed) && isHistory(history))
    return { policies, history: history as unknown as Revision[] };

  const isNewer = typeof format === "number" && format > FORMAT;
  throw new PravoError("bad-state", {
    summary: `${KEY} in ${location} ${isNewer ? `has format ${format}, and this pravo reads up to ${FORMAT}` : "is damaged"}`,
    next: isNewer ? "Upgrade pravo." : "Restore it from a backup, or delete it and push the policies again.",
  });
}

function parse(body: Uint8Array): { format?: unknown; policies?: unknown; history?: Value } {
  try {
    return { ...(JSON.parse(new TextDecoder().decode(body)) as object) };
  } catch {
    return {};
  }
}

function isPushed(value: unknown): value is Pushed {
  if (!isAttributes(value) || !isAttributes(value.files)) return false;
  const texts = [value.name, value.entry, value.actor, value.time, ...Object.values(value.files)];
  return texts.every((text) => typeof text === "string");
}

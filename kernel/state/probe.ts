import { PravoError } from "../model/diagnostics.ts";
import type { Runtime } from "../ports/runtime.ts";
import { unlessOvertaken, type Store, type Version } from "../ports/store.ts";

/** The version of nothing. It has the shape of a real one, so that a store compares it and does not just reject it. */
const NO_SUCH_VERSION = "0".repeat(32) as Version;

const RACERS = 8;

export function unsafeStore(store: Store): PravoError {
  return new PravoError("failed", {
    summary: `${store.location} ignores conditional writes, so two runs could overwrite each other's records`,
    next: 'Use a store that honours If-Match and If-None-Match on PUT. "pravo state probe" shows what this one does.',
  });
}

/** Tries to write an object over itself on two false conditions. If either succeeds, no harm is done. */
export async function requireConditionalWrites(store: Store, key: string, body: Uint8Array): Promise<void> {
  for (const expected of ["absent", NO_SUCH_VERSION] as const) {
    if (await unlessOvertaken(store.put(key, body, expected))) throw unsafeStore(store);
  }
}

export interface ProbeCheck {
  readonly check: string;
  readonly passed: boolean;
  /** Whether pravo depends on it. */
  readonly required: boolean;
}

/** Tests all that pravo asks of a store, on a scratch key that it then removes. */
export async function probeStore(store: Store, runtime: Runtime): Promise<ProbeCheck[]> {
  const key = `cache/probe-${runtime.randomId()}`;
  const checks: ProbeCheck[] = [];
  const note = (check: string, passed: boolean, required = true) => checks.push({ check, passed, required });
  const version = async () => (await store.get(key))?.version ?? NO_SUCH_VERSION;

  async function lands(expected: Version | "absent"): Promise<boolean> {
    const text = runtime.randomId();
    if (await unlessOvertaken(store.put(key, new TextEncoder().encode(text), expected))) return true;
    return new TextDecoder().decode((await store.get(key))?.body) === text;
  }

  try {
    note("a new key can be created", await lands("absent"));
    note("creating a key that exists is refused", !(await lands("absent")));
    const first = await version();
    note("a write at the current version succeeds", await lands(first));
    note("a write at an old version is refused", !(await lands(first)));

    const current = await version();
    const listed = await store.list("cache/");
    note(
      "a listing shows the current version",
      listed.some((entry) => entry.key === key && entry.version === current),
    );
    const raced = await Promise.all(Array.from({ length: RACERS }, () => lands(current)));
    note(`one of ${RACERS} racing writes wins`, raced.filter(Boolean).length === 1);

    await unlessOvertaken(store.delete(key, first));
    note("a delete at an old version is refused", (await store.get(key)) !== undefined, false);
  } finally {
    await unlessOvertaken(store.delete(key, await version()));
  }
  return checks;
}

import { isDeepStrictEqual } from "node:util";
import type { Description } from "../../policies/runtime/protocol.ts";
import type { Files, Source } from "./messages.ts";
import type { Sandbox } from "./sandbox.ts";

export interface Loaded extends Description {
  readonly source: Source;
  readonly entry: string;
  readonly files: Files;
}

export function isSameCode(a: Pick<Loaded, "entry" | "files">, b: Pick<Loaded, "entry" | "files">): boolean {
  return a.entry === b.entry && isDeepStrictEqual(a.files, b.files);
}

/** A pushed policy runs beside its namesake in a folder unless they are the same, so no edit switches it off. */
export async function loadPolicies(sandbox: Sandbox, sources: readonly Source[]): Promise<Loaded[]> {
  const load = (some: readonly Source[]) =>
    sandbox.map(
      some,
      ({ label }) => label,
      async (source, child): Promise<Loaded> => {
        const files = await child.load(source);
        const { name, description, hooks } = await child.call(source.label, "describe");
        return { name, description, hooks, source, entry: source.entry, files };
      },
    );

  const local = await load(sources.filter((source) => !("files" in source)));
  const pushed = sources.filter(
    (source) => "files" in source && !local.some((policy) => isSameCode(policy, source)),
  );
  return [...local, ...(await load(pushed))];
}

import type { ProviderRequirement, Settings } from "pravo";
import type { Document, Mistake } from "./document.js";
import { durationAt, readSections } from "./grammar.js";
import { misfits, objectOf, optional } from "./types.js";

const SOURCE = /^(?:\w[\w.-]*\/)?\w[\w-]*\/\w[\w-]*$/;

export function settingsOf(document: Document): Settings {
  const { lib } = document;
  const defaults = lib.DEFAULT_SETTINGS;
  const { state = {}, policies, crypto, plugins = {} } = readSections(document, "settings").settings;

  // Any other backend checks its own settings.
  const backend = state.backend ?? defaults.state.backend;
  const isDefault = typeof backend !== "string" || backend === defaults.state.backend;
  const local = objectOf({ backend: optional("string"), path: optional("string") });
  const mistakes: Mistake[] = isDefault ? misfits(lib, state, local, ["settings", "state"]) : [];

  const refresh = durationAt(document, ["settings", "refresh"], mistakes) ?? defaults.refresh;
  const lease = durationAt(document, ["settings", "lease"], mistakes) ?? defaults.lease;
  if (lease === 0)
    mistakes.push({
      path: ["settings", "lease"],
      summary: "the lease is zero",
      next: "Write one such as 90s.",
    });
  document.refuse(mistakes);
  return {
    state: isDefault ? { ...defaults.state, ...state } : { ...state, backend },
    refresh,
    lease,
    policies,
    crypto,
    plugins,
  };
}

export function requirementsOf(document: Document): ProviderRequirement[] {
  const { providers } = readSections(document, "providers");
  document.refuse(
    Object.entries(providers)
      .filter(([, { source }]) => !SOURCE.test(source))
      .map(([name, { source }]) => ({
        path: ["providers", name, "source"],
        summary: `${source} is not the source of a provider`,
        next: "Write one such as hashicorp/aws or pravo/std.",
      })),
  );
  const all = Object.values(providers);
  return [...new Set(all.map(({ source }) => source))].sort().map((source) => ({
    source,
    constraints: all.flatMap((each) => (each.source === source && each.version) || []),
  }));
}

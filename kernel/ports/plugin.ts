import { PravoError } from "../model/diagnostics.ts";
import { parseDuration } from "../model/duration.ts";
import { ExactNumber, parseNumber } from "../model/number.ts";
import { parsePath } from "../model/path.ts";
import { partAt } from "../model/secrets/sensitivity.ts";
import { isAttributes, UNKNOWN, valueAt } from "../model/value.ts";
import type { Checkouts } from "./checkout.ts";
import type { CryptoSuite } from "./crypto.ts";
import type { Hooks } from "./hooks.ts";
import type { KeyHolder } from "./key-holder.ts";
import type { Language } from "./language.ts";
import type { ProviderPackage, ProviderSource } from "./provider.ts";
import type { Provisioner } from "./provisioner.ts";
import type { Registry, Slot } from "./registry.ts";
import type { AdminDocument, Sealer } from "./sealer.ts";
import { DEFAULT_SETTINGS } from "./spec.ts";
import { VersionConflict, type StoreBackend } from "./store.ts";

/** The values that the ports are defined with. A plugin that takes them from here needs no copy of pravo. */
export const lib = Object.freeze({
  ExactNumber,
  parseNumber,
  PravoError,
  UNKNOWN,
  VersionConflict,
  // What every language needs.
  DEFAULT_SETTINGS,
  isAttributes,
  parseDuration,
  parsePath,
  partAt,
  valueAt,
} as const);

/** All that a plugin can reach. The built-in plugins get no more. */
export interface PluginHost {
  readonly lib: typeof lib;
  readonly hooks: Hooks;
  readonly stores: Registry<StoreBackend>;
  readonly providers: Registry<ProviderPackage>;
  readonly providerSource: Slot<ProviderSource>;
  readonly provisioners: Registry<Provisioner>;
  readonly crypto: Registry<CryptoSuite>;
  readonly keyHolders: Registry<KeyHolder>;
  readonly sealer: Slot<Sealer>;
  /** Named by their keys in the state. */
  readonly adminDocuments: Registry<AdminDocument>;
  readonly languages: Registry<Language>;
  readonly checkouts: Slot<Checkouts>;
}

export interface Plugin {
  readonly name: string;
  readonly apiVersion: 1;
  /** Only registers and taps. Heavy code is imported on first use. */
  apply(kernel: PluginHost): void;
}

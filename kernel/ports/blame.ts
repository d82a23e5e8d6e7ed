import { messageOf, PravoError } from "../model/diagnostics.ts";
import type { Mode, ProviderSchemas } from "../model/schema.ts";
import type { Language } from "./language.ts";
import type { PluginHost } from "./plugin.ts";
import type { Spec } from "./spec.ts";
import { VersionConflict } from "./store.ts";

/**
 * `host` as a plugin from outside sees it. Whatever that plugin's implementations of the ports throw is
 * reported as theirs, where it would otherwise pass for a bug in pravo.
 */
export function hostFor(plugin: string, host: PluginHost): PluginHost {
  const partOf = (what: string) => `${what} of the plugin ${plugin}`;
  return {
    ...host,

    languages: host.languages.through((language) =>
      blamedLanguage(partOf(`the language "${language.name}"`), language),
    ),

    stores: host.stores.through((backend) => {
      const part = partOf(`the state backend "${backend.name}"`);
      return blamed(part, backend, ["open"], {
        open: async (...args) => blamed(part, await backend.open(...args), STORE_METHODS),
      });
    }),

    crypto: host.crypto.through((suite) => {
      const part = partOf(`the crypto suite "${suite.name}"`);
      return blamed(part, suite, ["load"], {
        load: async () => blamed(part, await suite.load(), CRYPTO_METHODS),
      });
    }),

    keyHolders: host.keyHolders.through((holder) =>
      blamed(partOf(`the key holder "${holder.name}"`), holder, ["lock", "unlock"]),
    ),

    provisioners: host.provisioners.through((provisioner) =>
      blamed(partOf(`the provisioner "${provisioner.name}"`), provisioner, ["validate", "run"]),
    ),

    providers: host.providers.through((offered) => {
      const part = partOf(`the provider ${offered.source}`);
      return blamed(part, offered, ["start"], {
        schemas: inKnownModes(blamed(part, offered.schemas, ["types", "schema"])),
        functions: offered.functions && blamed(part, offered.functions, ["call"]),
        start: async (...args) => blamed(part, await offered.start(...args), PROVIDER_METHODS),
      });
    }),
  };
}

function blamedLanguage(part: string, language: Language): Language {
  const originals = new WeakMap<Spec, Spec>();
  const custodyOf = language.custodyOf?.bind(language);
  return blamed(part, language, LANGUAGE_METHODS, {
    addresses: blamed(part, language.addresses, ["parse", "isUnder"]),
    async open(request) {
      const original = await language.open(request);
      const spec = blamed(part, original, SPEC_METHODS, {
        begin: (...args) => blamed(part, original.begin(...args), EVALUATION_METHODS),
      });
      originals.set(spec, original);
      return spec;
    },
    custodyOf:
      custodyOf &&
      (async (spec, state) =>
        blamed(part, await custodyOf(originals.get(spec) ?? spec, state), CUSTODY_METHODS)),
  });
}

function inKnownModes(schemas: ProviderSchemas): ProviderSchemas {
  const knows = (mode: Mode) => mode !== "ephemeral" || schemas.hasEphemerals;
  return {
    settings: schemas.settings,
    types: (mode) => (knows(mode) ? schemas.types(mode) : []),
    schema: (mode, type) => (knows(mode) ? schemas.schema(mode, type) : undefined),
  };
}

const LANGUAGE_METHODS = ["detect", "isSpecFile", "open", "spell"] as const;
const SPEC_METHODS = ["settings", "requirements", "files", "begin"] as const;
const EVALUATION_METHODS = ["supply", "discover", "evaluate", "check", "inspect", "locate"] as const;
const CUSTODY_METHODS = ["foreign", "requireUncontested", "beforeApply"] as const;
const STORE_METHODS = ["get", "list", "put", "delete"] as const;
const CRYPTO_METHODS = ["keyPair", "publicKey", "encrypt", "decrypt"] as const;
const PROVIDER_METHODS = ["read", "plan", "apply"] as const;

/** Every member of `target` passes through, so that a port can grow without a word here. Those in `instead` are replaced. */
function blamed<T extends object>(
  part: string,
  target: T | undefined,
  needed: readonly (keyof T)[],
  instead: Partial<T> = {},
): T {
  const missing = needed.filter((name) => typeof target?.[name] !== "function");
  if (!target || missing.length > 0)
    throw new PravoError("failed", { summary: `${part} does not implement ${missing.join(", ")}` });

  function blame(cause: unknown): never {
    if (cause instanceof PravoError || cause instanceof VersionConflict) throw cause;
    throw new PravoError("failed", { summary: `${part} failed: ${messageOf(cause)}` }, { cause });
  }

  // Not a proxy of `target` itself, which may be frozen.
  return new Proxy({} as T, {
    get(_, name) {
      const member = instead[name as keyof T] ?? target[name as keyof T];
      if (typeof member !== "function") return member;
      return (...args: unknown[]) => {
        try {
          const result: unknown = member.apply(target, args);
          return result instanceof Promise ? result.catch(blame) : result;
        } catch (error) {
          return blame(error);
        }
      };
    },
  });
}

import type { Address } from "../model/address.ts";
import type { Custody } from "./custody.ts";
import type { Spec, SpecRequest } from "./spec.ts";
import type { StateAccess } from "./store.ts";

/** A language that specs are written in. Mistakes are thrown as a `PravoError` of the kind `invalid-spec`. */
export interface Language {
  readonly name: string;

  /** Whether this folder holds a spec in this language, however broken. It writes nothing, and never throws. */
  detect(root: string): Promise<boolean>;

  /** Whether a file of this name in a root would be taken for part of the spec. */
  isSpecFile(name: string): boolean;

  open(request: SpecRequest): Promise<Spec>;

  /** Creates the files that a root needs before it can be opened, and returns their paths from the root. */
  scaffold?(root: string): Promise<readonly string[]>;

  /** Undefined if the root stands alone. A state that it reads is held to the pins of its project's roots. */
  projectOf?(root: string): Promise<Project | undefined>;

  /** Whether the provider at this address may do without a declaration, and so without settings. By default, any may. */
  readonly isImplied?: (provider: Address) => boolean;

  /** For a language whose roots another tool may keep a state of. `spec` is one that `open` gave. */
  readonly custodyOf?: (spec: Spec, state: StateAccess) => Promise<Custody>;

  readonly addresses: Addressing;

  readonly spell: Spelling;

  /** How a user finds the setting at a path such as `state.path`. Plugins call it `$settings.state.path`, which is the default. */
  readonly spellSetting?: (path: string) => string;

  /** Whether it reads `variables` and `workspace` in a request. If not, the kernel refuses them. */
  readonly takesVariables?: boolean;

  readonly habits?: Habits;
}

/** Where the users of a language expect otherwise than pravo does by default. */
export interface Habits {
  /** An import stays in force once it is carried out, so the plan fails if its object has been destroyed since. */
  readonly insistsOnImports?: boolean;
  /** An address after `--replace`, `--target` or `--exclude` that names nothing is only a warning. */
  readonly ignoresStrayReplace?: boolean;
  /** A plan that destroys everything does not spare what the spec says to forget. */
  readonly destroysForgotten?: boolean;
}

/** A folder whose roots belong together. */
export interface Project {
  readonly folder: string;
  /** The names of the folders in it, at any depth, that hold generated or vendored files and no root. */
  readonly vendorFolders: readonly string[];
}

/** To the kernel and the store, an address is only a string. Outside double quotes, it has no space, comma or colon. */
export interface Addressing {
  /** The one spelling of the address that a user typed. Undefined if it is none. */
  parse(text: string): Address | undefined;

  /** True when `address` is `group`, or lies inside it. */
  isUnder(address: Address, group: Address): boolean;

  /** Completes "An address looks like". */
  readonly examples: string;
}

/** The parts of a spec that messages point to. */
export type Term =
  /** A resource's earlier address. */
  | "from"
  /** The id of an object to take over. */
  | "import"
  | "lifecycle"
  | "ignore_changes"
  | "prevent_destroy"
  | "output"
  /** What makes a provider available. Its value is the provider's source. */
  | "provider"
  /** The settings of plugins. */
  | "plugins"
  /** The setting that chooses the store. */
  | "backend";

/** How a user writes a term, or sets it to `value`. `Evaluation.locate` is given the same word as a path. */
export type Spelling = (term: Term, value?: string | boolean) => string;

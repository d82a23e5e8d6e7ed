import type { Address } from "../model/address.ts";
import type { Diagnostic, Position } from "../model/diagnostics.ts";
import type { CheckResult } from "../model/plan/checks.ts";
import type { Carried } from "../model/plan/plan.ts";
import type { Mode, Typings } from "../model/schema.ts";
import type { Attributes, Marked, Path, Value } from "../model/value.ts";
import type { Fingerprinter } from "./fingerprints.ts";
import type { InstallRequest, ProviderPackage, ProviderRequirement } from "./provider.ts";

export interface SpecRequest {
  readonly root: string;
  /** Set if `root` is a scratch copy of this folder at another commit, and so lacks what `install` has put there. */
  readonly copyOf?: string;
  readonly tags: Readonly<Record<string, string>>;
  /** Looks up an environment variable that the spec asks for. */
  readonly env: (name: string, options: { readonly secret: boolean }) => string | undefined;
  /** Whether showing this text would give away a secret that the run knows. */
  readonly betrays?: (text: string) => boolean;
  /** Tells the run of secrets that reach no node, or not yet, so that they are masked from now on. */
  readonly keepSecret?: (value: Marked) => void;
  readonly warn?: (warning: Diagnostic) => void;
  /** The whole environment. A plan carries nothing that is read from here, unless `Spec.carried` gives it. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** From the command line, in its order. Only for a language that `takesVariables`, as is `workspace`. */
  readonly variables?: readonly Assignment[];
  readonly workspace?: string;
  /** What the plan that is being applied was made with. It comes before all other sources. */
  readonly pinned?: Carried & { readonly files?: Readonly<Record<string, string>> };
}

/** `--var NAME=TEXT`, or `--var-file FILE` with a path from the root. */
export type Assignment = { readonly name: string; readonly text: string } | { readonly file: string };

/** Mistakes are thrown as many at once as were found. */
export interface Spec {
  /** Needs no provider, and succeeds whatever is wrong with the resources. */
  settings(): Settings;

  /** For `init`, before `requirements`: fetches and pins the parts of the spec that come from elsewhere. */
  install?(request: SpecInstall): Promise<readonly InstalledPart[]>;

  /** Needs no provider either. One for each source, in order of source. */
  requirements(): readonly ProviderRequirement[];

  /** The providers that the language has a pin for and the spec does not need. The state's records may. */
  spareRequirements?(): readonly ProviderRequirement[];

  /** The SHA-256, in hex, of every file that the spec is made from, by path from the root. */
  files(): Readonly<Record<string, string>>;

  /** What a plan must carry, so that its apply evaluates the same spec. */
  carried?(): Carried;

  /** Writes what editors need to complete these providers' attributes. pravo itself never reads it. */
  writeDefinitions?(providers: readonly ProviderPackage[]): Promise<void>;

  /** Looks up the secret variables that the spec reads, unless an evaluation has begun. Needs no provider, and never fails. */
  askForSecrets?(): void;

  /** A new evaluation, in which every resource and data source is unknown. To validate it, no variable need be set. */
  begin(providers: readonly ProviderPackage[], options?: { readonly isValidating?: boolean }): Evaluation;

  /**
   * For a language that can evaluate a part of a spec. `notes` are what `Part.notes` gave in an earlier run, perhaps in
   * another checkout. Undefined if they do not fit this spec, or if it has a mistake.
   */
  divide?(notes?: string): Units | undefined;
}

/** A spec, compared with the notes of an earlier run. With no notes, all of it is new. */
export interface Units {
  /** All that is new, may differ in any run or holds one of `doubts`; all that reads those; and all that these read. */
  part(doubts: readonly Address[]): Part | undefined;
}

/** Each node outside it evaluates as it did when the notes were made, if the providers and what it reads are the same. */
export interface Part {
  /** It has every provider, and every node with a condition. */
  begin(providers: readonly ProviderPackage[]): Evaluation;
  /** Whether a node or a record with this address would belong to it. */
  has(address: Address): boolean;
  /** Whether it also has all that reads this address, but through a provider. */
  mayChange(address: Address): boolean;
  /** They hold every resource that it has. */
  readonly ranges: readonly Range[];
  /** How many resources the spec declares outside it. */
  readonly skipped: number;
  /** Notes on the whole spec, given the resources that the part declares. They hold no secret. */
  notes(resources: readonly Address[], secrets: Unrecorded): string | undefined;
}

/** The secrets that no record holds, such as a provider's password. One could be guessed from a digest of a little text. */
export interface Unrecorded {
  /** Whether a piece of the spec spells one out. */
  areIn(text: string): boolean;
  /** Whether an input, such as a variable's value, holds one or is a part of one. */
  areMadeOf(input: string): boolean;
}

/** The addresses from the first to the second, both included, in the order of their text. */
export type Range = readonly [from: string, to: string];

export type SpecInstall = Pick<InstallRequest, "upgrade" | "frozen" | "signal" | "onDownload">;

/** A part of the spec that comes from elsewhere, such as a module, in words for the user. */
export interface InstalledPart {
  readonly name: string;
  readonly source: string;
  readonly version?: string;
}

/** Durations are milliseconds. */
export interface Settings {
  readonly state: Attributes & { readonly backend: string };
  readonly refresh: number;
  readonly lease: number;
  /** How long earlier revisions are kept. Zero keeps none. Absent unless the spec says. */
  readonly history?: number;
  /** The folders of policies, relative to the root. Absent unless the spec names them. */
  readonly policies?: readonly string[];
  /** The suite that `seal init` uses. */
  readonly crypto?: string;
  readonly plugins: Readonly<Record<string, Attributes>>;
  /** The names in `plugins` whose settings hold a secret. Absent if there are none. */
  readonly pluginsWithSecrets?: readonly string[];
}

/** The settings of a spec that has none. The default path belongs to the default backend alone. */
export const DEFAULT_SETTINGS: Settings = Object.freeze({
  state: Object.freeze({ backend: "local", path: "pravo.state" }),
  refresh: 0,
  lease: 60_000,
  plugins: Object.freeze({}),
});

/** The spec as a function of what is known so far. No call repeats work that the last `supply` did not reach. */
export interface Evaluation {
  /** Gives a resource or data source the value that others read from now on. It may hold unknowns, and the spec may lack the address. */
  supply(address: Address, value: Marked<Attributes>): void;

  /** Every node that the values supplied so far reveal, and the parts whose nodes they do not. */
  discover(): { readonly nodes: readonly SpecNode[]; readonly deferred: readonly Deferred[] };

  /** Evaluates one discovered node with the values supplied so far. Throws unless its config fits its schema. */
  evaluate(address: Address): Evaluated;

  /** Throws for the mistakes outside any node that the supplied values have brought to light. */
  check(): void;

  /** The value of an expression in the root's scope, or of the whole spec. */
  inspect(expression?: string): Marked;

  /** Where the user wrote this attribute of a node, or failing that the nearest thing around it. */
  locate(address: Address, path?: Path): Position | undefined;

  /** Where the spec moves the record at this address, by any number of moves. It needs no value, and the spec may lack both. */
  destinationOf?(address: Address): Destination | undefined;

  /** What the spec says of a recorded resource that it does not declare. It needs no value. */
  removalOf?(address: Address): Removal | undefined;

  /** The conditions of a node that are known to fail. For those "after" a change, its own value is supplied first. What they read is among its `reads`. */
  verify?(address: Address, moment: "before" | "after"): readonly Diagnostic[];

  /** How every condition and check of the spec stands, with the values supplied so far. */
  checks?(): readonly CheckResult[];

  /** What to run once the object `self` has been created, or before it is destroyed. The spec may lack the address. */
  stepsOf?(
    address: Address,
    when: ProvisionerStep["when"],
    self: Marked<Attributes>,
  ): readonly ProvisionerStep[];

  /** Every step that the spec writes, to be validated. Any of their values may be unknown. */
  allSteps?(): readonly ProvisionerStep[];

  /** From now on, the values that only an apply has, such as the time, are known. Each is fixed when first read. */
  beginApply?(): void;

  /** Lets `--replan` compare what is unknown. It is good until a node is supplied with another value. */
  fingerprinter?(): Fingerprinter;

  /** The imports whose declarations are yet to be written. It follows `discover`, and evaluates no resource. */
  bareImports?(): readonly BareImport[];
}

/** Its `reads` are those of its id. */
export interface BareImport extends Pick<Evaluated, "import" | "reads"> {
  readonly node: TypedNode;
  /** The attributes that the spec sets already. Absent if it does not declare the resource at all. */
  readonly written?: readonly string[];
}

export interface Destination {
  readonly to: Address;
  /** The addresses on its way there, in order. It stops before the first that another resource holds. */
  readonly through?: readonly Address[];
  /** Absent if the move is only implied, as from `web` to `web[0]`. */
  readonly at?: Position;
}

export interface Removal {
  /** Only its record goes, and the object stays. */
  readonly forget?: boolean;
  /** Where it is set, it decides in place of the record's. */
  readonly preventDestroy?: boolean;
}

export interface ProvisionerStep {
  readonly when: "create" | "destroy";
  /** The name of a provisioner, such as `local-exec`. */
  readonly kind: string;
  /** It may hold unknowns in a plan. How to reach a remote machine is under `connection`. */
  readonly config: Marked<Attributes>;
  /** The parts of `config` that nothing may store. Each is among its sensitive parts too. */
  readonly ephemeral?: readonly Path[];
  /** The pieces that strings of `config` are joined from, each a string or unknown. A plan shows those that it may. */
  readonly templates?: readonly { readonly path: Path; readonly pieces: readonly Marked[] }[];
  readonly continuesOnFailure?: boolean;
  readonly at?: Position;
}

export interface ProviderNode {
  readonly kind: "provider";
  readonly address: Address;
  readonly source: string;
  /** Nothing declares it, so nobody has chosen that its settings are empty. */
  readonly isImplied?: boolean;
}

export interface TypedNode {
  readonly kind: Mode;
  readonly address: Address;
  readonly type: string;
  readonly provider: ProviderNode;
}

export interface OutputNode {
  readonly kind: "output";
  readonly address: Address;
}

export type SpecNode = ProviderNode | TypedNode | OutputNode;

/** A part of the spec whose set of nodes depends on unknowns. */
export interface Deferred {
  /** The group that may gain nodes. */
  readonly address: Address;
  readonly waitsFor: readonly Address[];
  readonly at?: Position;
  /** Whether a node with this address could appear here once the values are known. False only when sure. */
  readonly mayDeclare: (address: Address) => boolean;
}

export interface Evaluated {
  /** What the spec sets, without what it says to pravo itself. For an output, `{value}`, or `{}` if it is to have no record. */
  readonly config: Marked<Attributes>;
  /** The resources and data sources that this evaluation read, or that it is said to depend on, in order. */
  readonly reads: readonly Address[];
  /** Of a data source: the only `reads` whose pending changes put off its read. By default, all of them do. */
  readonly waitsFor?: readonly Address[];
  /** Of a data source that only a check reads: an apply reads it again at its end, and a failure is a warning. */
  readonly isAdvisory?: boolean;
  /** The types of the parts of `config` whose type the schema leaves open, where a value does not show its own. */
  readonly types?: Typings;
  /** Of a data source: the groups that it depends on as wholes, and so on the members that have left them too. */
  readonly groups?: readonly Address[];
  /** It reads from a deferred part, or a deferred part may add to it: it cannot be planned yet. */
  readonly deferred: boolean;
  readonly lifecycle: Lifecycle;
  /** The address that it had before. Of several, the first that has a record counts. */
  readonly from?: Address | readonly Address[];
  /** The existing object that it takes over: its id, or else what gives that or its identity, and is among `reads`. */
  readonly import?: string | Marked<{ readonly id: Value } | { readonly identity: Value }>;
}

export interface Lifecycle {
  readonly preventDestroy?: boolean;
  readonly createBeforeDestroy?: boolean;
  /** The empty path stands for every attribute. */
  readonly ignoreChanges?: readonly Path[];
  /** It is replaced when one of these is updated or replaced or, given a path, when that part of it changes. Each is among its `reads`. */
  readonly replaceTriggeredBy?: readonly { readonly address: Address; readonly path: Path }[];
  readonly refresh?: number;
  /** Never skip it. */
  readonly alwaysPlan?: boolean;
}

/** The addresses that a node says it had, the likeliest first. */
export function originsOf({ from = [] }: Evaluated): readonly Address[] {
  return typeof from === "string" ? [from] : from;
}

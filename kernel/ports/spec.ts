import type { Address } from "../model/address.ts";
import type { Position } from "../model/diagnostics.ts";
import type { Mode } from "../model/schema.ts";
import type { Attributes, Marked, Path } from "../model/value.ts";
import type { ProviderPackage, ProviderRequirement } from "./provider.ts";

export interface SpecRequest {
  readonly root: string;
  readonly tags: Readonly<Record<string, string>>;
  /** Looks up an environment variable that the spec asks for. */
  readonly env: (name: string, options: { readonly secret: boolean }) => string | undefined;
  /** Whether showing this text would give away a secret that the run knows. */
  readonly betrays?: (text: string) => boolean;
}

/** Mistakes are thrown as many at once as were found. */
export interface Spec {
  /** Needs no provider, and succeeds whatever is wrong with the resources. */
  settings(): Settings;

  /** Needs no provider either. One for each source, in order of source. */
  requirements(): readonly ProviderRequirement[];

  /** The SHA-256, in hex, of every file that the spec is made from, by path from the root. */
  files(): Readonly<Record<string, string>>;

  /** Writes what editors need to complete these providers' attributes. pravo itself never reads it. */
  writeDefinitions?(providers: readonly ProviderPackage[]): Promise<void>;

  /** Looks up the secret variables that the spec reads, unless an evaluation has begun. Needs no provider, and never fails. */
  askForSecrets?(): void;

  /** A new evaluation, in which every resource and data source is unknown. */
  begin(providers: readonly ProviderPackage[]): Evaluation;
}

/** Durations are milliseconds. */
export interface Settings {
  readonly state: Attributes & { readonly backend: string };
  readonly refresh: number;
  readonly lease: number;
  /** The folders of policies, relative to the root. Absent unless the spec names them. */
  readonly policies?: readonly string[];
  /** The suite that `seal init` uses. */
  readonly crypto?: string;
  readonly plugins: Readonly<Record<string, Attributes>>;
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
}

export interface ProviderNode {
  readonly kind: "provider";
  readonly address: Address;
  readonly source: string;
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
  /** What the spec sets, without what it says to pravo itself. For an output, `{value}`. */
  readonly config: Marked<Attributes>;
  /** The resources and data sources that this evaluation read, or that it is said to depend on, in order. */
  readonly reads: readonly Address[];
  /** Of a data source: the groups that it depends on as wholes, and so on the members that have left them too. */
  readonly groups?: readonly Address[];
  /** It reads from a deferred part, or a deferred part may add to it: it cannot be planned yet. */
  readonly deferred: boolean;
  readonly lifecycle: Lifecycle;
  /** The address that it had before. */
  readonly from?: Address;
  /** The address that it had by the move of each group around it, nearest first. */
  readonly groupFrom?: readonly Address[];
  /** The id of an existing object that it takes over. */
  readonly import?: string;
}

export interface Lifecycle {
  readonly preventDestroy?: boolean;
  readonly createBeforeDestroy?: boolean;
  readonly ignoreChanges?: readonly Path[];
  readonly refresh?: number;
  /** Never skip it. */
  readonly alwaysPlan?: boolean;
}

// A root may have a state in another tool, as a Terraform root does. Only one of the two may act on it.

import type { Address } from "../model/address.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import type { Output, Resource } from "../model/record.ts";
import type { ProviderPackage } from "./provider.ts";

/** What another tool has recorded, in pravo's terms. */
export interface Holdings {
  readonly resources: ReadonlyMap<Address, Resource>;
  readonly outputs: ReadonlyMap<Address, Output>;
}

/** The other tool's state, while that tool has the root. Plans are made against it, and nothing is written. */
export interface ForeignState {
  /** Says so, to whoever reads. */
  readonly notice: Diagnostic;
  /** Says how to take the root over, to whoever would write. */
  readonly refusal: Diagnostic;
  /** The sources of the providers that `estate` needs. */
  readonly sources: readonly string[];
  estate(packages: readonly ProviderPackage[]): Holdings;
}

export interface Custody {
  /** Undefined if the root is pravo's. Throws if that cannot be told, or if the other state cannot be read. */
  foreign(): Promise<ForeignState | undefined>;

  /** Of a root that is pravo's: throws if the other tool may have acted on it since. It writes nothing. */
  requireUncontested(): Promise<void>;

  /** Just before an apply: throws if the other tool is at work, or has been. It may write to its storage. */
  beforeApply(): Promise<void>;
}

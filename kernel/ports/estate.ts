import type { Address } from "../model/address.ts";
import type { Value } from "../model/value.ts";

export interface EstateProvider {
  /** Such as `$aws`. Null, like `source`, for a new resource in a checkout that does not declare it. */
  readonly addr: Address | null;
  readonly source: string | null;
  /** What the spec sets, without the secrets. Null at each of the paths in `unknown`, where "" is all of it. */
  readonly settings: Value;
  readonly unknown: readonly string[];
}

export interface EstateResource {
  readonly addr: Address;
  readonly type: string;
  /** Null at each of the paths in `unknown`. */
  readonly attributes: Value;
  readonly unknown: readonly string[];
  readonly provider: EstateProvider;
}

/** The resources as they will be once the changes are made. Lists are in order of address. An apply claims what is asked. */
export interface EstateReader {
  get(addr: string): Promise<EstateResource | undefined>;
  /** In `pattern`, `*` stands for any characters. */
  ofType(pattern: string): Promise<EstateResource[]>;
  /** Those that it depends on directly. */
  dependencies(addr: string): Promise<EstateResource[]>;
  dependents(addr: string): Promise<EstateResource[]>;
}

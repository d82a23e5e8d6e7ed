import type { Cache } from "./cache.ts";
import type { InstallRequest } from "./offers.ts";

/** What it takes to look for a build and to put it in the cache. */
export interface InstallContext {
  readonly cache: Cache;
  readonly env: NodeJS.ProcessEnv;
  /** Without it, nothing is downloaded or repaired. */
  readonly installing?: InstallRequest | undefined;
}

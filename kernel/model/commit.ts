import type { Timestamp } from "./time.ts";

/** Where a checkout stands in version control. */
export interface Commit {
  readonly id: string;
  readonly time: Timestamp;
  /** A tracked file differed from the commit, or a file of the spec was not tracked. */
  readonly dirty: boolean;
}

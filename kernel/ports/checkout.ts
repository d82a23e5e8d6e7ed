import type { Commit } from "../model/commit.ts";

/** How a checkout is related to a commit. */
export interface Kinship {
  /** Undefined if version control cannot tell. */
  readonly contains: boolean | undefined;
  /** A few of the checkout's own commits, by which the same work may have come to it. The likeliest is first. */
  lookalikes(): Promise<readonly string[]>;
}

/** The folder that a root is in. Nothing here fails for want of version control, or of leave to write. */
export interface Checkout {
  /** Undefined if the spec is not under version control. */
  commit(): Promise<Commit | undefined>;

  kinship(commit: Commit): Promise<Kinship>;

  /** Gives `job` a copy of the root as one of the lookalikes has it. Undefined if there can be none. */
  visit<T>(id: string, job: (root: string) => Promise<T>): Promise<T | undefined>;

  /** Every note that was left in this folder. */
  recall(): Promise<ReadonlySet<string>>;

  /** A note is one line of text. */
  remember(notes: readonly string[]): Promise<void>;
}

export interface Checkouts {
  /** `files` are those of the spec, by path from the root. */
  open(root: string, files: readonly string[]): Checkout;
}

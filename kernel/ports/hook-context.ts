import type { Timestamp } from "../model/time.ts";

/** What every tap is told of the run, whether it judges or observes. */
export interface HookContext {
  readonly root: string;
  readonly state: string;
  readonly tags: Readonly<Record<string, string>>;
  /** Absent in a language that has no workspaces. */
  readonly workspace?: string;
  readonly actor: string;
  readonly now: Timestamp;
}

// Between pravo and its child process.
import type { Calls, RESUME } from "../../policies/runtime/protocol.ts";

/** The text of a module and of all that it imports, by path from their folder. */
export type Files = Readonly<Record<string, string>>;

export type Source = {
  /** Names it in messages, and in the child: `policies/guard.ts`, or `guard (pushed)`. */
  readonly label: string;
  readonly entry: string;
  /** Stands before the path of each of its files in messages. */
  readonly prefix: string;
} & ({ readonly folder: string } | { readonly files: Files });

export type Request =
  | { readonly load: Source }
  /** Without `ask`, the last one is used again, so that a large plan crosses once for all policies. */
  | { readonly label: string; readonly call: keyof Calls; readonly ask?: string }
  | { readonly label: string; readonly call: typeof RESUME; readonly ask: string };

/** For one policy and one event. In `eachChange` that is all the changes of a plan. */
export const TIME_LIMIT_S = 5;

import type { Address } from "../address.ts";
import type { Timestamp } from "../time.ts";
import type { Action, Protection } from "./change.ts";
import type { SummaryDocument } from "./documents.ts";

export type Status = "pending" | "partial" | "partly-stale" | "stale" | "applied" | "expired" | "rejected";

/** What `onGc` is handed. Fields may be added, and never changed or removed. */
export interface PlanSummaryDocument {
  readonly id: string;
  readonly status: Status;
  readonly author: string;
  /** The person whom the author stored it for. */
  readonly for: string | null;
  readonly label: string | null;
  readonly reason: string | null;
  readonly command: string;
  readonly created: Timestamp;
  readonly expires: Timestamp;
  readonly summary: SummaryDocument;
  readonly changes: readonly {
    addr: Address;
    from?: Address;
    action: Action;
    prevent_destroy?: Protection;
    done: boolean;
    conflicts: boolean;
  }[];
  /** The names of the outputs that it changes. */
  readonly changed_outputs: readonly Address[];
  /** For a partly stale plan, the `--only` set that still applies. */
  readonly apply_only: readonly Address[];
  readonly conflicts: readonly string[];
  /** A later plan has taken its label, which makes it stale. */
  readonly superseded: boolean;
  readonly rejection: { readonly by: string; readonly time: Timestamp; readonly reason: string } | null;
  readonly applied: Timestamp | null;
  /** Who finished it. */
  readonly applied_by: string | null;
  readonly reserved_until: Timestamp | null;
}

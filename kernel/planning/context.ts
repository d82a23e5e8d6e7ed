import type { PlanOptions } from "../model/plan/options.ts";
import type { Connections } from "../run/providers/connections.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Refresher } from "./refresher.ts";

/** What all the walks of one plan share. */
export interface PlanContext {
  readonly workspace: Workspace;
  readonly options: PlanOptions;
  readonly snapshot: Snapshot;
  readonly connections: Connections;
  readonly refresher: Refresher;
}

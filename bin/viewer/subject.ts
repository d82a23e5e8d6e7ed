import { openStoredPlan, type SavedPlan, type Workspace, type WorkspaceOptions } from "../../kernel/host.ts";
import { FILE } from "./documents.ts";

/** What the viewer shows: one root, as one identity. */
export interface Subject {
  /** The workspace of the command itself. Its signal stops the viewer, and its events reach the terminal. */
  readonly home: Workspace;
  /** Runs one job in a fresh workspace. */
  readonly open: <T>(
    job: (workspace: Workspace) => Promise<T>,
    options?: Pick<WorkspaceOptions, "onEvent" | "reason">,
  ) => Promise<T>;

  readonly file?: {
    readonly name: string;
    /** Differs once the file has been written. */
    readonly version: () => string;
    readonly read: (workspace: Workspace) => Promise<SavedPlan>;
  };
}

export function openPlan({ file }: Subject, workspace: Workspace, id: string): Promise<SavedPlan> {
  return file && id === FILE ? file.read(workspace) : openStoredPlan(workspace, id);
}

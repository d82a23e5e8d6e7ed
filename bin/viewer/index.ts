import type { Server } from "./http/server.ts";
import type { Subject } from "./subject.ts";

export type { Subject };

/** Serves the viewer on the loopback interface. Port 0 picks a free one. */
export async function startViewer(subject: Subject, port: number): Promise<Server> {
  return (await import("./http/server.ts")).listen(subject, port);
}

import type { Notice } from "../../documents.ts";
import { connection, type Connection } from "../connection.ts";
import { useSignal } from "../signal.ts";
import { Notices } from "./notices.tsx";

const RESTART = '"pravo serve" again, and open the URL that it prints.';

const LOSSES: Record<NonNullable<Connection["loss"]>["kind"], Notice> = {
  stopped: { summary: "The viewer has stopped", next: `Run ${RESTART}` },
  silent: {
    summary: "The viewer does not answer",
    next: `This page catches up as soon as it does. If it has ended, run ${RESTART}`,
  },
  replaced: {
    summary: "The viewer has been started again",
    next: "Open the URL that it printed: the token is new at each start.",
  },
};

const asOf = (time: string) =>
  `What this page shows is from ${new Date(time).toLocaleTimeString()} or earlier.`;

/** Whether the pages follow the state, in a word. */
export function Presence() {
  const { loss, outage, isStopping } = useSignal(connection);
  const trouble = loss ? "Disconnected" : outage ? "No state" : isStopping && "Stopping";
  return (
    <span class={`dot ${trouble ? "bad" : "good"}`} role="status">
      {trouble || "Live"}
    </span>
  );
}

/** Why they do not. */
export function Absence() {
  const { loss, outage } = useSignal(connection);
  if (loss) {
    const { summary, next } = LOSSES[loss.kind];
    const since = outage?.since ?? loss.since;
    return <Banner title={summary} notices={[{ summary: asOf(since), next }]} />;
  }
  if (!outage) return null;
  // A command's "run it again" does not fit here.
  const causes = outage.errors.map((cause) =>
    cause.next?.startsWith("Run") ? { ...cause, next: "" } : cause,
  );
  const outlook = `${asOf(outage.since)} The viewer keeps asking, and catches up by itself.`;
  return <Banner title="The state cannot be read" notices={[...causes, { summary: outlook }]} />;
}

function Banner(props: { title: string; notices: readonly Notice[] }) {
  return (
    <div class="absence">
      <Notices tone="bad" {...props} />
    </div>
  );
}

import { HEARTBEAT, type Pulse } from "../documents.ts";
import { parseLegibly } from "./legible.ts";
import { href } from "./router.ts";
import { Signal, useSignal } from "./signal.ts";

/** In milliseconds. */
const REDIAL = 2000;
const SILENCE = 4 * HEARTBEAT;

export interface Connection extends Pulse {
  /** Set once the server has gone. It is `replaced` if another, with a token of its own, has taken its port. */
  readonly loss?: { readonly kind: "stopped" | "silent" | "replaced"; readonly since: string };
}

export const connection = new Signal<Connection>({ state: 0, runs: 0, outage: null, isStopping: false });

/** False while nothing that a page shows can be taken as current. The frame then says why. */
export function useIsLive(): boolean {
  const { loss, outage } = useSignal(connection);
  return !loss && !outage;
}

/** A hidden tab hangs up, so that the server stops asking the store for it. */
export function followServer(): void {
  let stream: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let heard = new Date().toISOString();

  const lose = (kind: NonNullable<Connection["loss"]>["kind"]) =>
    connection.set({ ...connection.value, loss: { kind, since: heard } });

  function after(delay: number, action: () => void): void {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function hangUp(): void {
    stream?.close();
    if (!connection.value.loss) lose("silent");
    after(REDIAL, dial);
    // A stream does not tell why it was refused.
    fetch(href("/api/session"), { signal: AbortSignal.timeout(REDIAL) }).then(
      ({ status }) => status === 401 && lose("replaced"),
      () => undefined,
    );
  }

  function dial(): void {
    stream?.close();
    clearTimeout(timer);
    if (document.hidden) return;
    after(SILENCE, hangUp);
    stream = new EventSource(href("/api/events"));
    stream.onerror = hangUp;
    stream.onmessage = ({ data }: MessageEvent<string>) => {
      heard = new Date().toISOString();
      after(SILENCE, hangUp);
      const pulse = parseLegibly(data) as Pulse;
      if (JSON.stringify(pulse) !== JSON.stringify(connection.value)) connection.set(pulse);
      if (pulse.farewell) lose("stopped");
    };
  }

  document.addEventListener("visibilitychange", dial);
  dial();
}

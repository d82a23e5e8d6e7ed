import type { ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { HEARTBEAT, type Pulse } from "../documents.ts";

/** In milliseconds. A large apply reports thousands of steps a second. */
const FRAME = 100;
/** How long the last pulse may take to leave, for a page that has stopped reading. */
const PARTING = 500;

/** The event streams of the open pages. They carry only a pulse, and a page then asks for what it shows. */
export class Streams {
  readonly #open = new Set<ServerResponse>();
  #isDue = false;

  constructor(private readonly pulse: () => Pulse) {
    setInterval(this.announce, HEARTBEAT).unref();
  }

  add(response: ServerResponse): void {
    response.writeHead(200, { "content-type": "text/event-stream" });
    this.#open.add(response);
    response.on("close", () => this.#open.delete(response));
    response.write(message(this.pulse()));
  }

  readonly announce = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      for (const response of this.#open) response.write(message(this.pulse()));
    }, FRAME).unref();
  };

  /** Ends them all with what no page can ask for any more. */
  async end(farewell: Pulse["farewell"]): Promise<void> {
    const last = message({ ...this.pulse(), farewell });
    const ending = [...this.#open].map((response) => finished(response.end(last)));
    this.#open.clear();
    await Promise.race([Promise.allSettled(ending), sleep(PARTING, undefined, { ref: false })]);
  }
}

const message = (pulse: Pulse) => `data: ${JSON.stringify(pulse)}\n\n`;

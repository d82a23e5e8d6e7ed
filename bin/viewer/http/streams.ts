import type { ServerResponse } from "node:http";
import type { Versions } from "../documents.ts";

/** In milliseconds. A large apply reports thousands of steps a second. */
const FRAME = 100;

/** The event streams of the open pages. They carry only counts, and a page then asks for what it shows. */
export class Streams {
  readonly #open = new Set<ServerResponse>();
  #isDue = false;

  constructor(private readonly versions: () => Versions) {}

  add(response: ServerResponse): void {
    response.writeHead(200, { "content-type": "text/event-stream" });
    this.#open.add(response);
    response.on("close", () => this.#open.delete(response));
    this.#send(response);
  }

  readonly announce = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      for (const response of this.#open) this.#send(response);
    }, FRAME).unref();
  };

  #send(response: ServerResponse): void {
    response.write(`data: ${JSON.stringify(this.versions())}\n\n`);
  }
}

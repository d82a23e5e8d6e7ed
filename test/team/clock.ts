import { renameSync } from "node:fs";
import { parseDuration } from "../../kernel/host.ts";
import type { Sandbox } from "../support/cli.ts";

/**
 * The clock of every process in a sandbox. It moves only when the test says so, so that no lease lapses and
 * no plan ages because the machine is busy. S3 refuses a client that is more than 15 minutes off.
 */
export class Clock {
  #now = Date.now();

  constructor(private readonly sandbox: Sandbox) {
    sandbox.env.TEST_CLOCK = sandbox.path("clock");
    sandbox.env.NODE_OPTIONS = `--import=${new URL("stopped-clock.js", import.meta.url).href}`;
    this.tick();
  }

  /** Comes before each command, so that what it writes is newer than all before. */
  tick = () => this.advance("1ms");

  advance(duration: string) {
    this.#now += parseDuration(duration) ?? NaN;
    this.sandbox.write("clock.next", String(this.#now));
    renameSync(this.sandbox.path("clock.next"), this.sandbox.path("clock"));
  }
}

import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { messageOf, PravoError, type ProviderContext } from "../../../kernel/index.ts";
import { environmentOf } from "./environment.ts";
import type { Protocol } from "./messages.ts";
import { spawnWatched, wakeWatchdog, type Watched } from "./spawn.ts";
import { LastWords } from "./stderr.ts";

export interface Launch extends Pick<ProviderContext, "maskLog"> {
  /** Such as `hashicorp/random`. */
  readonly source: string;
  readonly executable: string;
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;
}

const HANDSHAKE = /^1\|(\d+)\|unix\|([^|]+)\|grpc(?:\||$)/;
const START_SECONDS = 60;

/** A socket's path holds about 100 bytes, of which this leaves enough for the names under it. */
const LONGEST_TMPDIR = 60;

export class ProviderProcess {
  readonly #source: string;
  readonly #child: Watched;
  readonly #socketDir: string;
  readonly #log: ((text: string) => void) | undefined;
  readonly #lastWords = new LastWords();
  /** Says how the process ended, once all of its output has been read. */
  readonly #ended: Promise<string>;

  constructor({ source, executable, root, env, maskLog }: Launch) {
    this.#source = source;
    const write = (text: string) => void process.stderr.write(text);
    this.#log = env.PRAVO_LOG ? (maskLog?.(write) ?? write) : undefined;
    const parent = Buffer.byteLength(tmpdir()) > LONGEST_TMPDIR ? "/tmp" : tmpdir();
    this.#socketDir = mkdtempSync(join(parent, "pravo-"));
    const type = source.slice(source.lastIndexOf("/") + 1);
    this.#child = spawnWatched(executable, root, environmentOf(type, this.#socketDir, env));
    this.#child.stderr.setEncoding("utf8").on("data", (chunk: string) => this.heard(chunk));
    this.#ended = new Promise((resolve) => {
      this.#child.on("error", (error) => resolve(error.message));
      this.#child.on("close", (code, signal) =>
        resolve(signal ? `killed by ${signal}` : `exit code ${code ?? 0}`),
      );
    });

    this.#child.unref();
    for (const pipe of this.#child.stdio) if (pipe instanceof Socket) pipe.unref();
  }

  /** Where and how the provider listens. */
  async handshake(): Promise<{ protocol: Protocol; socket: string }> {
    const announced = new Promise<string>((resolve) =>
      createInterface(this.#child.stdout).once("line", resolve),
    );
    const line = await within(
      START_SECONDS * 1000,
      Promise.race([announced, this.#ended.then(() => undefined)]),
    );
    if (line === undefined) {
      const how = (await within(0, this.#ended)) ?? `no answer in ${START_SECONDS} seconds`;
      throw this.#failure(`did not start (${how})`, "Check that its binary is made for this machine.");
    }

    const [, version, socket] = HANDSHAKE.exec(line) ?? [];
    if (socket && (version === "5" || version === "6")) return { protocol: version === "5" ? 5 : 6, socket };
    this.#lastWords.add(`${line}\n`);
    throw this.#failure("speaks neither protocol 5 nor protocol 6", "Choose another version of it.");
  }

  /** Waits for the connection to its socket, which does not keep Node alive by itself. */
  async answer<T>(connecting: Promise<T>): Promise<T> {
    let why = `waited ${START_SECONDS} seconds`;
    try {
      const connected = await within(START_SECONDS * 1000, connecting);
      if (connected) return connected;
    } catch (error) {
      why = messageOf(error);
    }
    throw (await this.crash()) ?? this.#failure(`does not answer on its socket (${why})`, "Run again.");
  }

  /** Takes note of something that the provider printed. */
  heard(text: string): void {
    this.#lastWords.add(text);
    this.#log?.(text);
  }

  /** The error to report if the provider has died, or does so in a moment. */
  async crash(): Promise<PravoError | undefined> {
    const how = await within(2000, this.#ended);
    const next =
      "Run again. If it happens again, set PRAVO_LOG=debug and report it to the provider's authors.";
    return how === undefined ? undefined : this.#failure(`crashed (${how})`, next);
  }

  /** Gives the provider `patience` milliseconds to exit by itself, then has the watchdog kill it. */
  async end(patience: number): Promise<void> {
    await within(patience, this.#ended);
    wakeWatchdog(this.#child);
    await within(1000, this.#ended);
    await rm(this.#socketDir, { recursive: true, force: true }).catch(() => undefined);
  }

  #failure(what: string, next: string): PravoError {
    const detail = this.#lastWords.text();
    return new PravoError("failed", {
      summary: `the provider ${this.#source} ${what}`,
      ...(detail && { detail }),
      next,
    });
  }
}

/** Undefined if `promise` takes longer. The timer also keeps Node alive, which the process does not. */
function within<T>(milliseconds: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), milliseconds);
    promise.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

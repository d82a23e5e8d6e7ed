import { existsSync } from "node:fs";
import { join } from "node:path";
import { is, messageOf, optional, sha256, shaped } from "../../kernel/index.ts";
import type { Head, LogMemory, SealContext, Shape } from "../../kernel/index.ts";
import { readDocument, writeDocument } from "./local-files.ts";
import { HEAD, TRUST_FILE, type Pin } from "./pins.ts";
import type { Place } from "./place.ts";

/** The latest that this client has seen of one state. */
interface Seen {
  readonly state: string;
  /** The hash of the chain's first link, which tells one sealing from another. */
  readonly origin: string;
  readonly chain: Head;
  readonly log?: Head;
}

const isHead = shaped(HEAD);
const SEEN: Shape<Seen> = { state: is.string, origin: is.string, chain: isHead, log: optional(isHead) };

const UNPIN = `Restore the latest state. If an admin went back to this one on purpose, delete "log" from its entry in ${TRUST_FILE}.`;

const later = <T extends Head | undefined>(known: Head | undefined, offered: T) =>
  known && known.sequence >= (offered?.sequence ?? 0) ? known : offered;

/** A file in the config folder, which holds two hashes and no secret. */
export class Memory implements LogMemory {
  readonly howToForget: string;
  readonly pinned: LogMemory["pinned"];
  /** The latest entry up to which this run has checked the log. */
  checked: Head | undefined;
  readonly #path: string | undefined;
  /** When the state was opened. */
  #first: Seen | undefined;
  #latest: Seen | undefined;
  #hasFailed = false;

  constructor(
    private readonly place: Place,
    private readonly context: SealContext,
    configDir: string,
    pins: readonly Pin[],
  ) {
    this.pinned = pins.flatMap(({ log }) =>
      log ? { ...log, pinnedBy: TRUST_FILE, howToForget: UNPIN } : [],
    );
    const fileFor = (name: string) =>
      join(
        configDir,
        "seen",
        `${sha256(JSON.stringify([name, context.settings.endpoint])).slice(0, 32)}.json`,
      );
    // A folder that is reached through a link may have its file under that spelling.
    const [own, spelt] = [fileFor(place.location), fileFor(place.spelling)];
    const path = !existsSync(own) && existsSync(spelt) ? spelt : own;
    this.howToForget = `Restore the latest state. If an admin went back to this one on purpose, delete ${path}.`;
    this.#path = context.relation === "copy" ? undefined : path;
    this.#latest = this.#first = this.#read();
  }

  get seen(): Head | undefined {
    return this.#first?.log;
  }

  get sealing(): Pick<Seen, "origin" | "chain"> | undefined {
    return this.#first;
  }

  /** A chain of another origin replaces all that was seen. */
  rememberChain(origin: string, chain: Head): void {
    if (this.#first?.origin !== origin) this.#first = undefined;
    this.#note({ state: this.place.location, origin, chain });
  }

  remember(log: Head): void {
    this.checked = later(this.checked, log);
    if (this.#latest) this.#note({ ...this.#latest, log });
  }

  #note(news: Seen): void {
    if (!this.#path || this.#hasFailed) return;
    try {
      // Another run may have seen more since.
      const stored = this.#read();
      const known = stored?.origin === news.origin ? stored : undefined;
      const [chain, log] = [later(known?.chain, news.chain), later(known?.log, news.log)];
      this.#latest = { state: news.state, origin: news.origin, chain, log };
      if (chain !== known?.chain || log !== known.log) writeDocument(this.#path, this.#latest);
    } catch (error) {
      this.#hasFailed = true;
      this.context.warn({
        summary: `cannot note how far ${this.place.location} has come, so a rollback to here may go unseen: ${messageOf(error)}`,
        next: "Set PRAVO_CONFIG_DIR to a folder that can be written.",
      });
    }
  }

  #read(): Seen | undefined {
    return this.#path === undefined ? undefined : readDocument(this.#path, SEEN, "Delete it.");
  }
}

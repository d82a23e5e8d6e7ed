import { join } from "node:path";
import { is, messageOf, optional, sha256, shaped } from "../../kernel/index.ts";
import type { Head, LogMemory, SealContext, Shape } from "../../kernel/index.ts";
import { readDocument, writeDocument } from "./local-files.ts";

/** The latest that this client has seen of one state. */
interface Seen {
  readonly state: string;
  /** The hash of the chain's first link, which tells one sealing from another. */
  readonly origin: string;
  readonly chain: Head;
  readonly log?: Head;
}

const isHead = shaped<Head>({ sequence: is.integer, hash: is.string });
const SEEN: Shape<Seen> = { state: is.string, origin: is.string, chain: isHead, log: optional(isHead) };

const later = <T extends Head | undefined>(known: Head | undefined, offered: T) =>
  known && known.sequence >= (offered?.sequence ?? 0) ? known : offered;

/** A file in the config folder, which holds two hashes and no secret. */
export class Memory implements LogMemory {
  readonly howToForget: string;
  readonly #path: string | undefined;
  /** When the state was opened. */
  #first: Seen | undefined;
  #latest: Seen | undefined;
  #hasFailed = false;

  constructor(
    private readonly location: string,
    private readonly context: SealContext,
    configDir: string,
  ) {
    const name = sha256(JSON.stringify([location, context.settings.endpoint]));
    const path = join(configDir, "seen", `${name.slice(0, 32)}.json`);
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
    this.#note({ state: this.location, origin, chain });
  }

  remember(log: Head): void {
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
        summary: `cannot note how far ${this.location} has come, so a rollback to here may go unseen: ${messageOf(error)}`,
        next: "Set PRAVO_CONFIG_DIR to a folder that can be written.",
      });
    }
  }

  #read(): Seen | undefined {
    return this.#path === undefined ? undefined : readDocument(this.#path, SEEN, "Delete it.");
  }
}

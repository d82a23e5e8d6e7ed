import { statePulse } from "../../kernel/host.ts";
import type { Subject } from "./subject.ts";

/** In milliseconds. A folder costs nothing to list. A bucket is asked less often the longer it is quiet. */
const PACE = { folder: { least: 500, most: 500 }, remote: { least: 2000, most: 10_000 } };
const SLOWING = 1.25;
/** A store that is slow to list gets at least this many times as long to rest. */
const REST = 10;

/** Tells when the state has changed. It asks the store only while a page is following, or on request. */
export class Watch {
  version = 0;
  #pulse: string | undefined;
  #pace = PACE.folder;
  #delay = 0;
  #due = Infinity;
  #followers = 0;
  #timer: NodeJS.Timeout | undefined;
  #looking: Promise<void> | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly onChange: () => void,
  ) {}

  /** Gives the way to stop following. */
  follow(): () => void {
    if (this.#followers++ === 0) void this.#look();
    return () => {
      if (--this.#followers === 0) clearTimeout(this.#timer);
    };
  }

  /** Comes before an answer, so that it is never older than a page that follows would be. */
  async catchUp(): Promise<void> {
    await (this.#followers === 0 ? this.#look() : this.#looking);
  }

  /** For a change that this process has just made. */
  async refresh(): Promise<void> {
    await this.#looking;
    await this.#look();
  }

  /** Claims lapse and plans expire with no write. The first look after `time` counts as a change. */
  expectChangeAt(time: number): void {
    this.#due = time;
  }

  #look(): Promise<void> {
    return (this.#looking ??= this.#compare().finally(() => (this.#looking = undefined)));
  }

  async #compare(): Promise<void> {
    clearTimeout(this.#timer);
    const started = Date.now();
    // A store that fails is a change too: the pages ask again, and show why.
    const pulse = `${await this.#statePulse().catch(() => "failing")} ${this.subject.file?.version() ?? ""}`;
    const hasChanged = this.#pulse !== undefined && (pulse !== this.#pulse || started >= this.#due);
    this.#pulse = pulse;
    if (hasChanged) {
      this.#due = Infinity;
      this.version++;
      this.onChange();
    }

    const { least, most } = this.#pace;
    this.#delay = hasChanged ? least : Math.min(most, Math.max(least, this.#delay * SLOWING));
    const delay = Math.max(this.#delay, Math.min(REST * (Date.now() - started), PACE.remote.most));
    if (this.#followers > 0) this.#timer = setTimeout(() => void this.#look(), delay).unref();
  }

  async #statePulse(): Promise<string> {
    const { home } = this.subject;
    this.#pace = (await home.settings()).state.backend === "local" ? PACE.folder : PACE.remote;
    return statePulse(home);
  }
}

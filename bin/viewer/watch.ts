import { CLAIMS, statePulse, timestamp } from "../../kernel/host.ts";
import type { Notice, Outage } from "./documents.ts";
import type { Subject } from "./subject.ts";
import { noticesOf } from "./views/notices.ts";

/** In milliseconds. A folder costs nothing to list. A bucket is asked less often the longer it is quiet. */
const PACE = { folder: { least: 500, most: 500 }, remote: { least: 2000, most: 10_000 } };
const SLOWING = 1.25;
/** A store that is slow to list gets at least this many times as long to rest. */
const REST = 10;
/** A look is overdue after `least` milliseconds, or after `times` as long as the last one took. */
const PATIENCE = { least: 6000, times: 3 };

/** Patience runs out tick by tick, so that a process that is busy with a large state does not blame its store. */
const TICK = 500;

const SILENT: Notice = { summary: "its store does not answer" };

/**
 * Tells when the state has changed, and when its store is out of reach. It asks the store only while a page is
 * following, or on request, and never again while a question is out.
 */
export class Watch {
  /** Rises when the pages should ask again. */
  version = 0;
  /** Rises when what was read is out of date, which a store that was only slow does not make it. */
  edition = 0;
  /** Set while a state that could be read fails or hangs. A plan file may have none that can. */
  outage: Outage | null = null;
  #answered: number | undefined;
  #pulse: string | undefined;
  #pace = PACE.folder;
  #delay = 0;
  #patience = PATIENCE.least;
  #due = Infinity;
  #followers = 0;
  #timer: NodeJS.Timeout | undefined;
  /** Resolves early, once the look is overdue. */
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

  /** The first look. It fails as any command would, unless there is a plan file to show. */
  async start(): Promise<void> {
    if (this.subject.file) return this.#look();
    const started = Date.now();
    this.#note(await this.#statePulse(), started);
  }

  /** Comes before an answer, so that it is never older than a page that follows would be. */
  async catchUp(): Promise<void> {
    if (this.#followers === 0) await this.#look();
    else if (!this.outage) await this.#looking;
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
    return (this.#looking ??= new Promise((resolve) => {
      let left = this.#patience;
      const ticking = setInterval(() => {
        if ((left -= TICK) > 0) return;
        if (!this.outage) this.#fail([SILENT]);
        resolve();
      }, TICK).unref();
      void this.#compare().finally(() => {
        clearInterval(ticking);
        this.#looking = undefined;
        resolve();
      });
    }));
  }

  async #compare(): Promise<void> {
    clearTimeout(this.#timer);
    const [started, { version }] = [Date.now(), this];
    await this.#statePulse().then(
      (pulse) => this.#note(pulse, started),
      (error: unknown) => {
        this.#fail(noticesOf(error, this.subject.home));
        if (this.outage) this.#pulse = "failing";
        else if (this.#differs("", started)) this.#announce();
      },
    );

    const { least, most } = this.#pace;
    const isQuiet = version === this.version && !this.outage;
    this.#delay = isQuiet ? Math.min(most, Math.max(least, this.#delay * SLOWING)) : least;
    const rest = this.outage ? 0 : Math.min(REST * (Date.now() - started), PACE.remote.most);
    if (this.#followers > 0)
      this.#timer = setTimeout(() => void this.#look(), Math.max(this.#delay, rest)).unref();
  }

  #note(pulse: string, started: number): void {
    this.#answered = Date.now();
    // A hang that has ended says little of the next look, so patience only doubles.
    const { least, times } = PATIENCE;
    this.#patience = Math.max(least, Math.min(times * (this.#answered - started), 2 * this.#patience));
    const isNews = this.#differs(pulse, started) || this.outage !== null;
    this.outage = null;
    if (isNews) this.#announce();
  }

  #fail(errors: readonly Notice[]): void {
    if (this.#answered === undefined) return;
    if (!this.outage) this.version++;
    this.outage = { since: timestamp(this.#answered), errors };
    this.onChange();
  }

  /** Takes the pulse as the latest, and begins a new edition if it differs. */
  #differs(statePulse: string, started: number): boolean {
    const pulse = `${statePulse} ${this.subject.file?.version() ?? ""}`;
    const hasChanged = this.#pulse !== undefined && (pulse !== this.#pulse || started >= this.#due);
    this.#pulse = pulse;
    if (hasChanged) {
      this.#due = Infinity;
      this.edition++;
    }
    return hasChanged;
  }

  #announce(): void {
    this.version++;
    this.onChange();
  }

  async #statePulse(): Promise<string> {
    const { home } = this.subject;
    this.#pace = (await home.settings()).state.backend === "local" ? PACE.folder : PACE.remote;
    // A store in trouble gets one request at a time.
    if (this.outage) await (await home.state()).store.list(CLAIMS);
    return statePulse(home);
  }
}

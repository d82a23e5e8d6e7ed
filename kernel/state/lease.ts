import { HOUR } from "../model/duration.ts";
import { timestamp } from "../model/time.ts";
import { CLAIM, isStanding, type Claim } from "./claims.ts";
import { CLAIMS } from "../ports/keys.ts";
import type { Versioned } from "./objects.ts";
import type { State } from "./state.ts";

/** A claim that this run holds, renewed in the background until it is released or lost. */
export class Lease {
  #claim: Versioned<Claim>;
  #lost = false;
  readonly #released = new AbortController();
  #renewing: Promise<void> = Promise.resolve();
  #question: Promise<boolean> | undefined;

  constructor(
    private readonly state: State,
    claim: Versioned<Claim>,
    private readonly duration: number,
  ) {
    this.#claim = claim;
  }

  get id(): string {
    return this.#claim.data.id;
  }

  get claim(): Claim {
    return this.#claim.data;
  }

  /** Once lost, always lost: someone may have acted on the lapse. */
  get lost(): boolean {
    return (this.#lost ||= this.state.runtime.now() >= Date.parse(this.#claim.data.expires));
  }

  keepAlive(): void {
    this.#renewing = this.#renewUntilReleased();
  }

  /** Asks the store whether the claim still stands. Those who ask before the question has left share it. */
  confirm(): Promise<boolean> {
    return (this.#question ??= Promise.resolve().then(() => {
      this.#question = undefined;
      return this.#stands();
    }));
  }

  /** Rewrites the claim, and gives it. Undefined if it is lost. */
  async amend(change: (claim: Claim) => Claim): Promise<Claim | undefined> {
    const written = await this.state.objects.update(CLAIM, this.#claim.key, (claim) =>
      claim?.status === "held" ? change(claim) : undefined,
    );
    if (written?.data.status !== "held" || this.lost) this.#lost = true;
    // A renewal and a widening may be answered in either order.
    else if (written.data.expires >= this.#claim.data.expires) this.#claim = written;
    return this.#lost ? undefined : written?.data;
  }

  /** Stops renewing and leaves the claim to lapse, so that the next run finishes what this one could not. */
  async abandon(): Promise<void> {
    this.#released.abort();
    await this.#renewing;
  }

  async release(): Promise<void> {
    await this.abandon();
    const current = await this.state.objects.read(CLAIM, this.#claim.key);
    // A broken claim is its breaker's to close.
    if (current && isStanding(current.data)) await this.state.objects.remove(current);
  }

  async #stands(): Promise<boolean> {
    const { key } = this.#claim;
    // A listing costs the same however many addresses the claim names.
    const listed = (await this.state.store.list(CLAIMS)).find((entry) => entry.key === key);
    if (listed?.version !== this.#claim.version) {
      const current = await this.state.objects.read(CLAIM, key);
      if (current?.data.status !== "held") this.#lost = true;
    }
    return !this.lost;
  }

  async #renewUntilReleased(): Promise<void> {
    const { signal } = this.#released;
    for (;;) {
      await this.state.runtime.sleep(Math.min(this.duration / 4, HOUR), signal);
      if (signal.aborted || this.lost) return;
      // If the store is down, the next turn tries again while the lease lasts.
      await this.#renew().catch(() => undefined);
    }
  }

  async #renew(): Promise<void> {
    const expires = timestamp(this.state.runtime.now() + this.duration);
    await this.amend((claim) => ({ ...claim, expires }));
  }
}

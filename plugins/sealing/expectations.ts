import { logKey, PravoError, sha256, type Head, type SealContext, type Store } from "../../kernel/index.ts";
import type { Chain } from "./chain.ts";
import { Memory } from "./memory.ts";
import {
  findLaterPin,
  findLogPin,
  findPin,
  isStranger,
  otherRoots,
  savePin,
  saveUnsealed,
  TRUST_FILE,
  type Pin,
} from "./pins.ts";
import { Place } from "./place.ts";

/** The object that holds the membership chain. */
export const CHAIN = "seal.json";

/** The links after `trusted` must each be shown to follow from it. With none trusted, there is nothing to show. */
export function requireChecked({ unchecked }: Chain, trusted: number): void {
  if (!unchecked || trusted === 0 || trusted >= unchecked.sequence) return;
  throw new PravoError("bad-state", {
    summary: `${CHAIN} has links that ${TRUST_FILE} does not pin, signed in the crypto suite ${JSON.stringify(unchecked.suite)}, which no plugin provides`,
    next: `Get the latest ${TRUST_FILE} from an admin, or install that suite's plugin with "pravo plugins install".`,
  });
}

/** What the store is held to, since whoever can write it could put any chain there: pins, and this client's memory. */
export class Expectations {
  readonly memory: Memory;
  readonly #place: Place;
  #pins: readonly Pin[];

  constructor(
    private readonly location: string,
    private readonly context: SealContext,
    configDir: string,
  ) {
    const { root, relation } = context;
    const roots = relation === "other" ? otherRoots(context, location) : relation === "own" ? [root] : [];
    this.#place = new Place(location, context);
    this.#pins = roots.flatMap((folder) => findPin(folder, this.#place) ?? []);
    this.memory = new Memory(this.#place, context, configDir, this.#pins);
  }

  /** How many links are pinned. */
  get pinned(): number {
    return Math.max(0, ...this.#pins.map(({ sequence }) => sequence));
  }

  /** The number of the log entry that is pinned. */
  get pinnedLog(): number | null {
    return this.#pins[0]?.log?.sequence ?? null;
  }

  /** For a store with no chain. */
  requireNone(): void {
    if (this.pinned > 0) {
      throw this.#refusal(
        `is missing, though ${TRUST_FILE} says that this state is sealed: it was deleted, or replaced by an unsealed one`,
        `Restore the sealed state. To start a new one in its place, first remove its entry from ${TRUST_FILE}.`,
      );
    }
    if (this.memory.sealing)
      throw this.#refusal(
        "is missing, though this client has seen the state sealed",
        this.memory.howToForget,
      );
  }

  /** A spec that names another state would otherwise escape the members, policies and approvals of the pinned one. */
  requireNamed(condition: "is sealed" | "is not sealed"): void {
    const { root, relation, isEnrolling } = this.context;
    if (relation !== "own" || isEnrolling || !isStranger(root, this.#place)) return;
    const remedy =
      condition === "is sealed"
        ? `get the latest ${TRUST_FILE} from an admin, who writes it with "pravo seal init"`
        : 'seal it with "pravo seal init", or list it as unsealed with "pravo seal allow-unsealed"';
    throw new PravoError("bad-state", {
      summary: `${this.location} ${condition}, and this root's ${TRUST_FILE} does not name it`,
      next: `Check $settings.state and the tags or the workspace. If this is the state that you mean, ${remedy}.`,
    });
  }

  allowUnsealed(): void {
    saveUnsealed(this.context.root, this.#place);
  }

  require(chain: Chain): void {
    for (const pin of this.#pins) {
      if (chain.has(pin)) continue;
      throw this.#refusal(
        pin.sequence > chain.head.sequence
          ? `has ${chain.head.sequence} of the ${pin.sequence} links that ${TRUST_FILE} pins: members, pushed policies or rules were rolled back`
          : `is not the chain that ${TRUST_FILE} pins: the state or its members were replaced`,
        `Restore the latest state. If an admin replaced it on purpose, get their ${TRUST_FILE}.`,
      );
    }

    const seen = this.memory.sealing;
    const isSealedAnew = this.pinned > 0 && seen?.origin !== chain.origin;
    if (seen && !isSealedAnew && !chain.has(seen.chain)) {
      throw this.#refusal(
        `lacks link ${seen.chain.sequence} as this client saw it: the state was replaced, or rolled back to an older copy`,
        this.memory.howToForget,
      );
    }
    requireChecked(chain, Math.max(this.pinned, seen && !isSealedAnew ? seen.chain.sequence : 0));
  }

  /** The setting chooses the suite of a new sealing, and changes none. */
  warnOfSetting(suite: string | undefined, installed: readonly string[]): void {
    const { crypto: wanted, warn } = this.context;
    if (wanted === undefined || wanted === suite) return;
    const differs = `the setting crypto is ${JSON.stringify(wanted)}`;
    const actual = suite && `${this.location} is sealed with ${suite}`;
    if (!installed.includes(wanted)) {
      warn({
        summary: `${differs}, which no plugin provides${actual ? `, and ${actual}` : ""}`,
        next: `Correct the setting, or install the suite's plugin. Those installed are: ${installed.join(", ")}.`,
      });
    } else if (actual) {
      warn({
        summary: `${differs}, but ${actual}`,
        next: `Correct the setting, or have an admin change the suite with "pravo seal rekey --crypto ${wanted}".`,
      });
    }
  }

  /** The chain of a state that has moved goes on from that of its old place, so it would pass every pin there. */
  requireReopeningPinned({ reopenedAt }: Chain): void {
    const known = this.pinned || this.memory.sealing?.chain.sequence;
    if (!known || known >= reopenedAt || this.context.isReopening) return;
    throw this.#refusal(
      `says that the state was retired and then reopened, which ${TRUST_FILE} does not pin: it may be a copy from the state's new place`,
      `Get the latest ${TRUST_FILE} and settings. An admin who means to reopen the state here runs "pravo state retire --undo".`,
    );
  }

  warnIfUnpinned(): void {
    if (this.pinned > 0 || this.context.relation === "copy") return;
    this.context.warn({
      summary: `no ${TRUST_FILE} pins ${this.location}, so its members are taken as the store gives them`,
      next: `Get ${TRUST_FILE} from an admin, who writes it with "pravo seal init", and keep it in version control.`,
    });
  }

  pin({ head, origin }: Chain, log?: Head): void {
    this.#pins = [savePin(this.context.root, this.#place, { state: this.#place.name, ...head, origin, log })];
  }

  /** A state that moves keeps the pin of its log, so that the move cannot be a rollback. */
  pinCopy(chain: Chain): void {
    this.pin(chain, this.#logPinOf(chain));
  }

  /** A place that has no pin yet would take any copy, and with an older one get back a member who was removed. */
  requireLatestCopy(chain: Chain, copy: Store): void {
    const pin = this.pinned > 0 ? undefined : findLaterPin(this.context.root, chain);
    if (!pin) return;
    throw new PravoError("bad-state", {
      summary: `${copy.location} lacks a change to the members, pushed policies or rules that ${TRUST_FILE} pins for this state in ${pin.state}`,
      next: `Pull a newer copy from there. To go on from this one on purpose, first remove that place's entry from ${TRUST_FILE}.`,
    });
  }

  /** Before a push. A store that has the pinned entry is ahead of the copy, which then only mends it. */
  async requirePinnedLog(chain: Chain, copy: Store, store: Store): Promise<void> {
    const pin = this.#logPinOf(chain);
    if (!pin) return;
    const key = logKey(pin.sequence);
    const entry = await copy.get(key);
    if ((entry && sha256(entry.body) === pin.hash) || (await store.get(key))) return;
    throw new PravoError("bad-state", {
      summary: `${copy.location} lacks the entry ${pin.sequence} of the log that ${TRUST_FILE} pins: it is an older copy`,
      next: `Push a newer copy. To go back to this one on purpose, first check out the ${TRUST_FILE} from its time.`,
    });
  }

  #logPinOf(chain: Chain): Head | undefined {
    return this.pinned > 0 ? this.#pins[0]?.log : findLogPin(this.context.root, chain);
  }

  #refusal(problem: string, next: string): PravoError {
    return new PravoError("bad-state", { summary: `${CHAIN} in ${this.location} ${problem}`, next });
  }
}

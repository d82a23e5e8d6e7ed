import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import { shellWord } from "../model/words.ts";
import { CLAIMS, LATE } from "../ports/keys.ts";
import type { Freshness, Order, Rules, RulesHome } from "../ports/rules.ts";
import type { Store } from "../ports/store.ts";
import { unlessDamaged } from "./objects.ts";

/** The run that the rules bind. */
export interface Subject {
  readonly hasPlugin: (name: string) => boolean;
  readonly warn: (warning: Diagnostic) => void;
}

export function retirementOf(location: string, { actor, time, reason }: Order): string {
  return `${location} was retired by ${actor} at ${time}${reason ? `: ${reason}` : ""}`;
}

/** Holds a run to the rules of a state. */
export class Rulebook {
  /** Unset for a copy in a folder, which a pull must be able to bring forward. */
  #subject: Subject | undefined;
  #hasWarned = false;

  constructor(
    readonly home: RulesHome,
    private readonly location: string,
  ) {}

  bind(subject: Subject): void {
    this.#subject = subject;
  }

  async requireOpen(freshness: Freshness = "recent"): Promise<void> {
    if (this.#subject) this.refuseRetired(await this.home.read(freshness));
  }

  refuseRetired({ retired }: Rules): void {
    if (!retired) return;
    throw new PravoError("refused", {
      summary: retirementOf(this.location, retired),
      detail: "Nothing can be written there. It can still be read, and pulled.",
      next: "Update this checkout, so that its settings name the state's new place.",
    });
  }

  /** The rules, unless they require a plugin that this run lacks. */
  async requirePlugins(freshness: Freshness = "recent"): Promise<Rules> {
    const rules = await this.home.read(freshness);
    const missing = rules.plugins?.filter(({ name }) => this.#subject?.hasPlugin(name) === false) ?? [];
    if (missing.length === 0) return rules;
    throw new PravoError(
      "refused",
      missing.map(({ name, actor }) => ({
        summary: `${this.location} requires the plugin "${name}", which is not installed`,
        next: `Install it with "pravo plugins install": ${actor}, who required it, knows its package. An admin can lift the rule with "pravo plugins unrequire ${shellWord(name)}".`,
      })),
    );
  }

  async requireWritable(freshness?: Freshness): Promise<void> {
    await this.requireOpen(freshness);
    await this.requirePlugins("known");
  }

  async warnIfRetired(): Promise<void> {
    const { retired } = await this.home.read("known");
    if (!retired || this.#hasWarned) return;
    this.#hasWarned = true;
    this.#subject?.warn({
      summary: retirementOf(this.location, retired),
      detail: "This shows it as it was then.",
    });
  }

  /** `store`, closed to every write once the state is retired. A claim may still be given up. */
  guarding(store: Store): Store {
    const admit = async (key: string) => {
      if (key.startsWith(CLAIMS)) return;
      // A late result comes from a run that was frozen for long. Once refused, it is kept on that run's machine.
      // Damage to the rules themselves must not stop the write that mends it.
      await unlessDamaged(this.requireOpen(key.startsWith(LATE) ? "latest" : "recent"));
    };
    return {
      location: store.location,
      get: (key) => store.get(key),
      list: (prefix) => store.list(prefix),
      put: (...args) => admit(args[0]).then(() => store.put(...args)),
      delete: (...args) => admit(args[0]).then(() => store.delete(...args)),
    };
  }
}

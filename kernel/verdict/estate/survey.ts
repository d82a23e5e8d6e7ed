import pLimit from "p-limit";
import type { Address } from "../../model/address.ts";
import { digestOf } from "../../model/digest.ts";
import type { Change } from "../../model/plan/change.ts";
import type { Plan } from "../../model/plan/plan.ts";
import type { EstateReader } from "../../ports/estate.ts";
import type { Workspace } from "../../run/workspace.ts";
import type { Reads } from "../../state/queries.ts";
import type { Snapshot } from "../../state/snapshot.ts";
import type { Transaction } from "../../state/transaction.ts";
import { outlineOf } from "../outline.ts";
import type { SavedPlan } from "../saved-plan.ts";
import { judge } from "../status.ts";
import { Asked, previewed } from "./asked.ts";
import { ProviderSettings, type SettingsNow } from "./providers.ts";
import { Records } from "./records.ts";
import { EstateView, type Building, type Headway } from "./view.ts";

/** The claim of an apply, as far as the estate goes. */
export interface Binding {
  readonly transaction: Transaction;
  /** The plan's changes that are still to be made, and those of them that this apply makes. */
  readonly remaining: Pick<ReadonlySet<Address>, "has">;
  readonly selected: ReadonlySet<Address>;
  /** What the claim covers from the start: for hooks, and for the changes themselves. */
  readonly claimed: Reads | undefined;
  readonly isHeld: (address: Address) => boolean;
  /** Makes the claim cover these, and reads the state again. */
  readonly cover: (reads: Reads) => Promise<Snapshot>;
}

/** An `estate` for one call of a tap. */
export interface Loan {
  readonly take: () => EstateReader;
  /** The tap has returned, and an answer is still on its way. */
  readonly isUnawaited: () => boolean;
}

/** Which changes an estate shows as made: those of this apply, or also those that it leaves for a later one. */
export type Reach = "apply" | "plan";

/** Lends the estate to the taps that judge one plan, and sees to it that an apply holds all that they have read. */
export class Survey {
  readonly #asked: Asked;
  /** The extent of what was asked when the claim last covered all of it. */
  #covered: number;
  readonly #inTurn = pLimit(1);
  #snapshot: Snapshot | undefined;
  #changes: readonly Change[];
  /** Made on first use, and again whenever what they show has changed. */
  #views: { records?: Promise<Records> } & Partial<Record<Reach, Promise<EstateView>>> = {};
  #providers: Promise<ProviderSettings> | undefined;
  #settingsNow: SettingsNow | undefined;
  readonly #admitted = new Map<Address, () => Building>();

  constructor(
    private readonly workspace: Workspace,
    private readonly plan: Plan,
    private readonly saved?: Pick<SavedPlan, "progress">,
    private readonly binding?: Binding,
  ) {
    this.#asked = new Asked(binding?.claimed, binding?.isHeld);
    this.#covered = this.#asked.extent;
    this.#snapshot = binding?.transaction.snapshot;
    this.#changes = plan.changes;
  }

  /** Whether this change is to be judged apart from the others, in the estate that the whole plan would leave. */
  isLeftOut(address: Address): boolean {
    return (
      this.#asked.isUsed &&
      this.binding?.remaining.has(address) === true &&
      !this.binding.selected.has(address)
    );
  }

  lend(reach: Reach = "apply"): Loan {
    let pending = 0;
    const asking =
      <T>(ask: (view: EstateView, subject: string) => Promise<T>) =>
      (subject: string): Promise<T> => {
        const answer = this.#view(reach).then((view) => ask(view, subject));
        const settle = () => pending--;
        pending++;
        answer.then(settle, settle);
        return answer;
      };
    const take = (): EstateReader => {
      this.#asked.isUsed = true;
      return {
        get: asking((view, addr) => view.get(addr)),
        ofType: asking((view, pattern) => view.ofType(pattern)),
        dependencies: asking((view, addr) => view.dependencies(addr)),
        dependents: asking((view, addr) => view.dependents(addr)),
      };
    };
    return { take, isUnawaited: () => pending > 0 };
  }

  /** Judges until all that the verdict rests on was claimed before it was read. */
  async settled<T>(verdict: () => Promise<T>): Promise<T> {
    for (;;) {
      const covered = this.#covered;
      const result = await verdict();
      if (this.#asked.extent === covered) return result;
      if (!this.binding) {
        previewed.set(this.plan.changes, this.#asked.reads);
        return result;
      }
      await this.#cover(this.binding);
    }
  }

  /**
   * Comes before the first change, with the changes as they have been checked. People are not shown what a plan has
   * for a record alone, so it may have said anything there. True if the taps must therefore be asked again.
   */
  begin(checked: readonly Change[], settingsNow: SettingsNow): boolean {
    this.#settingsNow = settingsNow;
    const given = new Map(this.saved ? checked.map((change) => [change.address, change]) : []);
    const essence = (change: Change) =>
      "next" in change && change.next
        ? digestOf([change.next.attributes, change.next.edges, change.next.provider])
        : undefined;
    const before = this.#changes;
    if (given.size > 0) this.#changes = before.map((change) => given.get(change.address) ?? change);
    this.#views = { records: this.#views.records };
    return (
      this.#asked.isUsed &&
      before.some((change, i) => essence(change) !== essence(this.#changes[i] ?? change))
    );
  }

  /** From now on the estate shows this of the change, also to the changes that are judged beside it. */
  async admit(address: Address, known: () => Building, decide: () => Promise<void>): Promise<void> {
    let change: Building | undefined;
    this.#admitted.set(address, () => (change ??= known()));
    await decide();
    // It holds on to a whole declaration.
    if (!this.#asked.isUsed) this.#admitted.delete(address);
  }

  #cover({ cover }: Binding): Promise<void> {
    return this.#inTurn(async () => {
      const { extent, reads } = this.#asked;
      if (extent === this.#covered) return;
      this.#snapshot = await cover(reads);
      [this.#covered, this.#views] = [extent, {}];
    });
  }

  #view(reach: Reach): Promise<EstateView> {
    const [views, snapshot, { workspace }] = [this.#views, this.#snapshot, this];
    const open = async () => {
      const records = await (views.records ??= workspace
        .state()
        .then((state) => new Records(state, snapshot)));
      const pending = await this.#pending(records);
      const selected = reach === "apply" ? this.binding?.selected : undefined;
      const changes = selected ? pending.filter(({ address }) => selected.has(address)) : pending;
      return new EstateView(changes, {
        records,
        providers: () => (this.#providers ??= ProviderSettings.open(workspace, this.plan, pending, records)),
        addressing: workspace.language.addresses,
        asked: this.#asked,
        headway: this.#headway(),
      });
    };
    return (views[reach] ??= open());
  }

  /** Where an earlier run has made a change, the record tells what has become of it. */
  async #pending(records: Records): Promise<readonly Change[]> {
    let remaining = this.binding?.remaining;
    if (!remaining && this.saved) {
      const snapshot = await records.whole();
      ({ remaining } = judge(
        outlineOf(this.plan),
        await this.saved.progress(),
        snapshot,
        this.workspace.now(),
      ));
    }
    return this.#changes.filter(({ address }) => remaining?.has(address) ?? true);
  }

  #headway(): Headway | undefined {
    const [{ transaction } = {}, settings] = [this.binding, this.#settingsNow];
    if (!transaction || !settings) return undefined;
    const latest = (change: Building) => {
      const { changed, resource } = transaction.record(change.address);
      // One that has only been moved, or whose call failed part-way, has no hash.
      const isBuilt = changed?.txn === transaction.id && resource?.hash;
      return isBuilt ? resource : (this.#admitted.get(change.address)?.() ?? change);
    };
    return { latest, settings };
  }
}

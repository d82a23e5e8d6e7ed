import type { Address } from "../model/address.ts";
import { entryOf } from "../model/collections.ts";
import { messageOf, type Diagnostic } from "../model/diagnostics.ts";
import { nearest, reachable } from "../model/graph.ts";
import { mutates } from "../model/plan/change.ts";
import {
  changeDocument,
  planDocument,
  type ChangeDocument,
  type PlanDocument,
  type Visible,
} from "../model/plan/documents.ts";
import type { Plan } from "../model/plan/plan.ts";
import { mapParts, type Value } from "../model/value.ts";
import { judgeResourcesOf } from "../planning/before-plan.ts";
import {
  consult,
  denial,
  enforce,
  type Approvals,
  type ChangeReview,
  type HookContext,
  type Verdict,
} from "../ports/hooks.ts";
import type { Approval } from "../ports/trust.ts";
import { surroundingsOf } from "../run/hooks.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Snapshot } from "../state/snapshot.ts";
import { countApprovals, panelsOf, type Count } from "./counting.ts";
import { requirementOf, type Requirement } from "./requirements.ts";
import type { SavedPlan } from "./saved-plan.ts";
import { discreet, learnSecrets } from "./secrets.ts";

const IN_CLEAR = { showSensitive: true };

/** So that no tap can alter what is applied, or what the next tap judges. */
function copyOf<T>(document: T): T {
  const frozen = (value: Value): Value => Object.freeze(mapParts(value, frozen));
  return frozen(document as Value) as T;
}

interface Circumstances {
  /** Where the plan is kept. */
  readonly saved?: Pick<SavedPlan, "id" | "provenance">;
  /** The state under the claim. Without it, the verdict is a preview. */
  readonly snapshot?: Snapshot;
}

export type Ruling = Verdict & Count;

/** Puts one plan before the taps of `beforeApply`: the whole of it once, and each change when it is known. */
export class Gate {
  readonly #reviews: { readonly by: string; readonly review: ChangeReview }[] = [];

  /** Who left each change undecided. */
  readonly #undecided = new Map<Address, string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly plan: Plan,
    private readonly circumstances: Circumstances = {},
  ) {}

  async judge(): Promise<Ruling> {
    const { workspace } = this;
    const { snapshot, saved } = this.circumstances;
    const { id, provenance } = saved ?? {};
    const plan = {
      ...this.plan,
      changes: this.plan.changes.map((change) => this.#current(change)),
      summary: { ...this.plan.summary, blastRadius: this.#blastRadius() },
    };
    if (saved) learnSecrets(workspace.redactor, plan);
    // Built on first use: a root without policies has a tap that never looks.
    let copy: PlanDocument | undefined;
    const document = () => (copy ??= copyOf(planDocument(plan, IN_CLEAR)));
    const surroundings = await surroundingsOf(workspace);
    const required: Requirement[] = [];
    const presented: Approval[] = [];
    const whole = await consult(workspace.run.host.hooks.beforeApply, surroundings, (speaker) => ({
      get plan() {
        return document();
      },
      preview: !snapshot,
      planId: id,
      eachChange: (review: ChangeReview, by = speaker()) => void this.#reviews.push({ by, review }),
      requireApprovals: (needed: Approvals, by = speaker()) => {
        if (needed.count !== 0) required.push(requirementOf(needed, by));
      },
      presentApproval: ({ key, signature, dated, after }: Approval) =>
        void presented.push({ key, signature, dated, after }),
    }));
    const panel = required.length + presented.length > 0 ? (await panelsOf(workspace))?.(id) : undefined;

    const changes = this.#reviews.length > 0 ? document().changes : [];
    const reviews = changes.map((change) => this.#review(change, surroundings.context, false));
    const parts = [
      discreet(workspace.redactor, whole),
      ...(await Promise.all(reviews)),
      ...(await this.#census()),
    ];
    return {
      warnings: parts.flatMap(({ warnings }) => warnings),
      denials: [...parts.flatMap(({ denials }) => denials), ...this.#replacesAtRisk()],
      ...countApprovals(panel, { id, provenance }, presented, required),
    };
  }

  /** A plan that was just made has been before `beforePlan` already. */
  async #census(): Promise<Verdict[]> {
    const { saved, snapshot } = this.circumstances;
    if (!saved) return [];
    // A preview goes on in a checkout that does not load, and reports that as an obstacle.
    if (!snapshot && !(await this.workspace.packages().catch(() => undefined))) return [];
    return [await judgeResourcesOf(this.workspace, this.plan)];
  }

  /** Policies go by it, and whoever stored the plan could have written less than the records tell. */
  #blastRadius(): number {
    const [{ snapshot, saved }, { changes, summary }] = [this.circumstances, this.plan];
    if (!snapshot || !saved) return summary.blastRadius;
    const movedTo = new Map(changes.map(({ address, from = address }) => [from, address]));
    const changed = changes.filter(mutates).map(({ address, from = address }) => from);
    const reached = [...reachable(changed, (address) => snapshot.dependentsOf(address))];
    return Math.max(summary.blastRadius, new Set(reached.map((each) => movedTo.get(each) ?? each)).size);
  }

  /** A replace destroys at once, and would not be rebuilt if a change that it waits for were then refused. */
  #replacesAtRisk(): Diagnostic[] {
    if (this.#undecided.size === 0) return [];
    const changes = new Map(this.plan.changes.map((change) => [change.address, change]));
    const awaited = nearest(
      (address: Address) => changes.get(address)?.follows ?? [],
      (address) => this.#undecided.has(address),
    );
    return this.plan.changes.flatMap((change) => {
      const { address } = change;
      const [cause] = change.action === "replace" && !change.createFirst ? awaited(address) : [];
      if (cause === undefined) return [];
      const why = `it is undecided on ${cause}, which this replace needs after it has destroyed`;
      return {
        address,
        ...denial(entryOf(this.#undecided, cause), why),
        next: `Apply the change to ${cause} first, on its own.`,
      };
    });
  }

  /** Comes just before the provider call of a change that had unknowns. Throws if it is denied. */
  async admit(known: () => Visible): Promise<void> {
    if (this.#reviews.length === 0) return;
    const { context } = await surroundingsOf(this.workspace);
    const change = copyOf(changeDocument(this.#current(known()), IN_CLEAR));
    const verdict = await this.#review(change, context, true);
    for (const warning of verdict.warnings) this.workspace.warn(warning);
    enforce(verdict);
  }

  /** A change may have been interrupted since the plan was made, by a run of this very plan. */
  #current<T extends { address: Address; interrupted: boolean }>(change: T): T {
    const { snapshot } = this.circumstances;
    return snapshot ? { ...change, interrupted: snapshot.wasInterrupted(change.address) } : change;
  }

  async #review(change: ChangeDocument, context: HookContext, isFinal: boolean): Promise<Verdict> {
    const address = change.addr;
    const warnings: Diagnostic[] = [];
    const denials: Diagnostic[] = [];

    const ask = async ({ by: reviewer, review }: { by: string; review: ChangeReview }) => {
      const deny = (message: string, by = reviewer) => void denials.push({ address, ...denial(by, message) });
      const warn = (summary: string) => void warnings.push({ address, summary });
      const undecided = (by = reviewer) => {
        this.#undecided.set(address, by);
        if (isFinal) deny("it needs a value that is unknown until the change is made", by);
        // A refusal at apply would come after the old object is gone.
        else if (change.action === "replace" && !change.create_before_destroy)
          deny("it needs an unknown value, and a replace destroys before that is known", by);
        else warn(`undecided: ${by} needs an unknown value, and decides just before the change is made`);
      };
      try {
        await review({ change, context, warn, deny, undecided });
      } catch (error) {
        denials.push({ summary: `${reviewer} failed, so the run is refused: ${messageOf(error)}` });
      }
    };
    await Promise.all(this.#reviews.map(ask));
    return discreet(this.workspace.redactor, { warnings, denials });
  }
}

import type { Address } from "../model/address.ts";
import { ensure, entryOf } from "../model/collections.ts";
import { messageOf, type Diagnostic } from "../model/diagnostics.ts";
import { nearest, reachable } from "../model/graph.ts";
import { mutates, type Change } from "../model/plan/change.ts";
import {
  changeDocument,
  planDocument,
  type ChangeDocument,
  type PlanDocument,
  type Visible,
} from "../model/plan/documents.ts";
import type { Plan } from "../model/plan/plan.ts";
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
import { countApprovals, panelsOf, type Count } from "./counting.ts";
import type { SettingsNow } from "./estate/providers.ts";
import { Survey, type Binding, type Loan, type Reach } from "./estate/survey.ts";
import type { Building } from "./estate/view.ts";
import { frozenCopy } from "./frozen.ts";
import { requirementOf, type Requirement } from "./requirements.ts";
import type { SavedPlan } from "./saved-plan.ts";
import { discreet, learnSecrets } from "./secrets.ts";

const IN_CLEAR = { showSensitive: true };

const UNAWAITED = "an answer of the estate was not awaited, so the run is refused";

interface Circumstances {
  /** Where the plan is kept. */
  readonly saved?: Pick<SavedPlan, "id" | "provenance" | "progress">;
  /** The claim that is held. Without it, the verdict is a preview. */
  readonly binding?: Binding;
}

export type Ruling = Verdict & Count;

/** Puts one plan before the taps of `beforeApply`: the whole of it once, and each change when it is known. */
export class Gate {
  #reviews: { readonly by: string; readonly review: ChangeReview }[] = [];

  /** Who left each change undecided. */
  readonly #undecided = new Map<Address, string>();
  /** The undecided changes that have no unknowns of their own, and that nothing else would bring up again. */
  readonly #waiting = new Map<Address, Set<ChangeDocument>>();
  readonly #survey: Survey;

  constructor(
    private readonly workspace: Workspace,
    private readonly plan: Plan,
    private readonly circumstances: Circumstances = {},
  ) {
    this.#survey = new Survey(workspace, plan, circumstances.saved, circumstances.binding);
  }

  get #snapshot() {
    return this.circumstances.binding?.transaction.snapshot;
  }

  judge(): Promise<Ruling> {
    return this.#survey.settled(() => this.#judge());
  }

  async #judge(): Promise<Ruling> {
    const { workspace } = this;
    const [snapshot, { saved }] = [this.#snapshot, this.circumstances];
    this.#reviews = [];
    this.#undecided.clear();
    this.#waiting.clear();
    const { id, provenance } = saved ?? {};
    const plan = {
      ...this.plan,
      changes: this.plan.changes.map((change) => this.#current(change)),
      summary: { ...this.plan.summary, blastRadius: this.#blastRadius() },
    };
    if (saved) learnSecrets(workspace.redactor, plan);
    // Built on first use: a root without policies has a tap that never looks.
    let copy: PlanDocument | undefined;
    const document = () => (copy ??= frozenCopy(planDocument(plan, IN_CLEAR)));
    const surroundings = await surroundingsOf(workspace);
    const required: Requirement[] = [];
    const presented: Approval[] = [];
    const loan = this.#survey.lend();
    const whole = await consult(workspace.run.host.hooks.beforeApply, surroundings, (speaker) => ({
      get plan() {
        return document();
      },
      get estate() {
        return loan.take();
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
    const unawaited = loan.isUnawaited() ? [{ summary: `in beforeApply, ${UNAWAITED}` }] : [];
    const panel = required.length + presented.length > 0 ? (await panelsOf(workspace))?.(id) : undefined;

    const changes = this.#reviews.length > 0 ? document().changes : [];
    const leftOut = new Set(changes.filter(({ addr }) => this.#survey.isLeftOut(addr)));
    const reviewAll = (some: readonly ChangeDocument[], reach?: Reach) =>
      Promise.all(some.map((change) => this.#review(change, surroundings.context, false, reach)));
    const parts = [
      discreet(workspace.redactor, whole),
      { warnings: [], denials: unawaited },
      // One after the other, since the changes that a policy is given together share their answers.
      ...(await reviewAll(changes.filter((change) => !leftOut.has(change)))),
      ...(await reviewAll([...leftOut], "plan")),
      ...(await this.#census()),
    ];
    return {
      warnings: parts.flatMap(({ warnings }) => warnings),
      denials: [...parts.flatMap(({ denials }) => denials), ...this.#replacesAtRisk()],
      ...countApprovals(panel, { id, provenance, created: plan.created, for: plan.for }, presented, required),
    };
  }

  /** A plan that was just made has been before `beforePlan` already. */
  async #census(): Promise<Verdict[]> {
    const [snapshot, { saved }] = [this.#snapshot, this.circumstances];
    if (!saved) return [];
    // A preview goes on in a checkout that does not load, and reports that as an obstacle.
    if (!snapshot && !(await this.workspace.packages().catch(() => undefined))) return [];
    return [await judgeResourcesOf(this.workspace, this.plan)];
  }

  /** Policies go by it, and whoever stored the plan could have written less than the records tell. */
  #blastRadius(): number {
    const [snapshot, { saved }, { changes, summary }] = [this.#snapshot, this.circumstances, this.plan];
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

  /** Comes before the first change, with the changes as they will be made. Throws if the plan is denied after all. */
  async confirm(checked: readonly Change[], settings: SettingsNow): Promise<void> {
    if (!this.#survey.begin(checked, settings)) return;
    const { denials, lacking } = await this.judge();
    enforce({ warnings: [], denials: [...denials, ...lacking] });
  }

  /** Comes just before a call that had unknown arguments. Throws if its change is denied. */
  async admit(known: () => Visible): Promise<void> {
    if (this.#reviews.length === 0) return;
    await this.#decide(frozenCopy(changeDocument(this.#current(known()), IN_CLEAR)));
  }

  /** As `admit`, where `known` also tells more of the object that the change will leave. */
  admitOutcome(address: Address, known: () => Building): Promise<void> {
    return this.#survey.admit(address, known, () => this.admit(known));
  }

  /** Comes before any work at this address. Throws if a change that waited for another's values is denied. */
  async revisit(address: Address): Promise<void> {
    for (const change of this.#waiting.get(address) ?? []) await this.#decide(change);
    this.#waiting.delete(address);
  }

  async #decide(change: ChangeDocument): Promise<void> {
    const { context } = await surroundingsOf(this.workspace);
    const verdict = await this.#survey.settled(() => this.#review(change, context, true));
    for (const warning of verdict.warnings) this.workspace.warn(warning);
    enforce(verdict);
  }

  /** A change may have been interrupted since the plan was made, by a run of this very plan. */
  #current<T extends { address: Address; interrupted: boolean }>(change: T): T {
    const snapshot = this.#snapshot;
    return snapshot ? { ...change, interrupted: snapshot.wasInterrupted(change.address) } : change;
  }

  async #review(
    change: ChangeDocument,
    context: HookContext,
    isFinal: boolean,
    reach?: Reach,
  ): Promise<Verdict> {
    const address = change.addr;
    const warnings: Diagnostic[] = [];
    const denials: Diagnostic[] = [];

    const ask = async ({ by: reviewer, review }: { by: string; review: ChangeReview }) => {
      const deny = (message: string, by = reviewer) => void denials.push({ address, ...denial(by, message) });
      const warn = (summary: string) => void warnings.push({ address, summary });
      const undecided = (by = reviewer, why?: string) => {
        const refuse = (message: string) => deny(why === undefined ? message : `${message}: ${why}`, by);
        this.#undecided.set(address, by);
        if (!isFinal && change.unknown.length + change.config_unknown.length === 0)
          ensure(this.#waiting, address, () => new Set()).add(change);
        if (isFinal) refuse("it needs a value that is unknown until the change is made");
        // A refusal at apply would come after the old object is gone.
        else if (change.action === "replace" && !change.create_before_destroy)
          refuse("it needs an unknown value, and a replace destroys before that is known");
        else warn(`undecided: ${by} needs an unknown value, and decides just before the change is made`);
      };
      let loan: Loan | undefined;
      const take = () => (loan ??= this.#survey.lend(reach)).take();
      try {
        await review({
          change,
          context,
          warn,
          deny,
          undecided,
          get estate() {
            return take();
          },
        });
        if (loan?.isUnawaited()) denials.push({ address, summary: `in ${reviewer}, ${UNAWAITED}` });
      } catch (error) {
        denials.push({ summary: `${reviewer} failed, so the run is refused: ${messageOf(error)}` });
      }
    };
    await Promise.all(this.#reviews.map(ask));
    return discreet(this.workspace.redactor, { warnings, denials });
  }
}

import type { ChangeReview, HookSubjects, Voice } from "../../kernel/index.ts";
import {
  encodeQuestion,
  type Query,
  type Question,
  type Statement,
} from "../../policies/runtime/protocol.ts";
import { answer } from "./answering.ts";
import { loadPolicies, type Loaded } from "./in-force.ts";
import { PolicyFailure } from "./sandbox-process.ts";
import type { Source } from "./messages.ts";
import { packChange, packOutput } from "./packing.ts";
import type { Sandbox } from "./sandbox.ts";

type Event<Name extends keyof HookSubjects> = HookSubjects[Name] & Voice;
type Review = Parameters<ChangeReview>[0];

/** Whoever a statement is passed on to. Each hook's event has a part of this. */
type Listener = Pick<Voice, "warn" | "deny"> &
  Partial<
    Pick<
      Review & Event<"beforeApply"> & Event<"onConflict">,
      "estate" | "undecided" | "requireApprovals" | "wait"
    >
  > &
  Partial<Pick<Event<"onGc">, "keep">>;

/** The policies in force, as taps. A policy that gives no verdict makes its tap throw, which refuses the run. */
export class PolicyTaps {
  #batch: { readonly reviews: Review[]; readonly done: Promise<void> } | undefined;

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly policies: readonly Loaded[],
  ) {}

  static async of(sandbox: Sandbox, sources: readonly Source[]): Promise<PolicyTaps> {
    return new PolicyTaps(sandbox, await loadPolicies(sandbox, sources));
  }

  async beforePlan(event: Event<"beforePlan">): Promise<void> {
    if (this.#having("beforePlan").length === 0) return;
    const { context, resources } = event;
    return this.#ask({ hook: "beforePlan", context, subject: { resources } }, [event]);
  }

  onConflict(event: Event<"onConflict">): Promise<void> {
    const { context, conflict } = event;
    return this.#ask({ hook: "onConflict", context, subject: { conflict } }, [event]);
  }

  onGc(event: Event<"onGc">): Promise<void> {
    const { context, plan, removed } = event;
    return this.#ask({ hook: "onGc", context, subject: { plan, removed } }, [event]);
  }

  async beforeApply(event: Event<"beforeApply">): Promise<void> {
    if (this.#having("beforeApply").length > 0) {
      const { changes, outputs, ...plan } = event.plan;
      const packed = { changes: changes.map(packChange), outputs: outputs.map(packOutput) };
      const subject = { plan, preview: event.preview };
      await this.#ask({ hook: "beforeApply", context: event.context, subject, ...packed }, [event]);
    }
    if (this.#having("eachChange").length > 0) event.eachChange((review) => this.#review(review));
  }

  /** The changes that are put in one turn of the event loop travel together. */
  #review(review: Review): Promise<void> {
    if (!this.#batch) {
      const reviews: Review[] = [];
      const done = new Promise(setImmediate).then(() => {
        this.#batch = undefined;
        const changes = reviews.map(({ change }) => packChange(change));
        return this.#ask({ hook: "eachChange", context: review.context, subject: {}, changes }, reviews);
      });
      this.#batch = { reviews, done };
    }
    this.#batch.reviews.push(review);
    return this.#batch.done;
  }

  #having(hook: Question["hook"]): Loaded[] {
    return this.policies.filter(({ hooks }) => hooks.includes(hook));
  }

  async #ask(question: Question, listeners: readonly Listener[]): Promise<void> {
    let text: string | undefined;
    // The changes that travel together are judged in the same estate.
    const answerer = (queries: readonly Query[]) => {
      const estate = listeners[0]?.estate;
      return estate
        ? answer(estate, queries)
        : Promise.reject(new TypeError(`${question.hook} has no estate`));
    };
    const answers = await this.sandbox.map(
      this.#having(question.hook),
      ({ source }) => source.label,
      async ({ name, source }, child) => {
        const culprit = "files" in source ? source.label : `${name} (${source.label})`;
        const statements = await child
          .call(source.label, "consult", (text ??= encodeQuestion(question)), answerer)
          .catch((error: unknown) => {
            if (!(error instanceof PolicyFailure)) throw error;
            throw new PolicyFailure(culprit, `gave no verdict in ${question.hook}: it ${error.problem}`);
          });
        return { culprit, statements, by: "files" in source ? `pushed policy ${name}` : `policy ${name}` };
      },
    );

    for (const { culprit, statements, by } of answers) {
      for (const statement of statements) {
        if (statement.kind === "failed") throw new PolicyFailure(culprit, statement.message);
        const listener = listeners[statement.about ?? 0];
        if (listener) pass(statement, listener, by);
      }
    }
  }
}

function pass(statement: Statement, listener: Listener, by: string): void {
  switch (statement.kind) {
    case "deny":
    case "failed":
      listener.deny(statement.message, by);
      break;
    case "warn":
      listener.warn(`${by}: ${statement.message}`);
      break;
    case "undecided":
      listener.undecided?.(by, statement.message);
      break;
    case "estate":
      // The kernel notes that it is taken.
      Reflect.get(listener, "estate");
      break;
    case "approvals":
      listener.requireApprovals?.(statement.approvals, by);
      break;
    case "wait":
      listener.wait?.(statement.milliseconds);
      break;
    case "keep":
      listener.keep?.(statement.message);
      break;
  }
}

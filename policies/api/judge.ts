import { consult } from "../runtime/consult.ts";
import type { Question, Statement } from "../runtime/protocol.ts";
import { checkPolicy } from "../runtime/shape.ts";
import { estateIn, questionsOf, type Scene } from "./scene.ts";
import type { Approvals, Policy } from "./types.ts";

/** What a policy said. A message about one change starts with its address. */
export interface Verdict {
  readonly denials: string[];
  readonly warnings: string[];
  /** The addresses of the changes that would be judged again during apply. */
  readonly undecided: string[];
  readonly approvals: Approvals[];
  /** The reasons given to `keep`. */
  readonly kept: string[];
  /** The milliseconds given to `wait`. */
  readonly waits: number[];
}

/** Runs the hooks that `scene` has a subject for, as pravo would. It rejects if the policy throws. */
export async function judge(policy: Policy, scene: Scene): Promise<Verdict> {
  const questions = questionsOf(scene).filter(({ hook }) => hook in checkPolicy(policy));
  if (questions.length === 0) throw new Error(`this scene reaches no hook of ${policy.name}`);

  const verdict: Verdict = { denials: [], warnings: [], undecided: [], approvals: [], kept: [], waits: [] };
  const estate = estateIn(scene);
  for (const question of questions) {
    const statements: Statement[] = [];
    await consult(policy, question, (statement) => statements.push(statement), estate);
    for (const statement of statements) record(verdict, statement, question);
  }
  return verdict;
}

function record(verdict: Verdict, statement: Statement, question: Question): unknown {
  const { addr = "", action } = question.changes?.[statement.about ?? -1]?.head ?? {};
  const prefix = addr && `${addr}: `;
  switch (statement.kind) {
    case "failed":
      throw new Error(`the policy ${statement.message}`);
    case "deny":
      return verdict.denials.push(prefix + statement.message);
    case "warn":
      return verdict.warnings.push(prefix + statement.message);
    case "undecided":
      return action === "replace"
        ? verdict.denials.push(
            `${prefix}it needs an unknown value, and a replace destroys before that is known: ${statement.message}`,
          )
        : verdict.undecided.push(addr);
    case "approvals":
      return verdict.approvals.push(statement.approvals);
    case "estate":
      return undefined;
    case "keep":
      return verdict.kept.push(statement.message);
    case "wait":
      return verdict.waits.push(statement.milliseconds);
  }
}

import { describeRequirement, listSome } from "../../kernel/host.ts";
import { plannerOf, type ActDocument, type HistoryDocument } from "../history.ts";
import { toned, type Line } from "../terminal/screen.ts";
import { countsOf } from "./tally.ts";

/** Each of the two is in the order in which it was written, whatever the clocks said. Times only interleave them. */
export function logLines(transactions: readonly HistoryDocument[], acts: readonly ActDocument[]): Line[] {
  let told = 0;
  const actsUntil = (time: string) => {
    const from = told;
    for (let act = acts[told]; act && act.time <= time; act = acts[told]) told++;
    return acts.slice(from, told).flatMap(actLines);
  };
  return [
    ...transactions.flatMap((transaction) => [
      ...actsUntil(transaction.began),
      ...transactionLines(transaction),
    ]),
    ...acts.slice(told).flatMap(actLines),
  ];
}

/** No line if there is nothing to say. */
const field = (name: string, text: string | null | undefined) =>
  text ? [`  ${`${name}:`.padEnd(8)} ${text}`] : [];

const keyed = (name: string, key: string | null) => (key ? `${name} (${key})` : name);

const inGroups = (groups: readonly string[] = []) => (groups.length > 0 ? ` in ${groups.join(", ")}` : "");

const commitOf = ({ commit, dirty }: Pick<HistoryDocument, "commit" | "dirty">) =>
  commit && `${commit}${dirty ? ", with uncommitted changes" : ""}`;

function actLines({ time, actor, key, action, member, policy, plugin, plan, reason }: ActDocument): Line[] {
  return [
    toned("bold", `${time}  ${actor}  ${action}${plan ? `  ${plan}` : ""}`),
    ...field("reason", reason),
    ...field(
      "member",
      member && `${keyed(member.name, member.key)}, ${member.role}${inGroups(member.groups)}`,
    ),
    ...field("policy", policy && `${policy.name} (code ${policy.digest.slice(0, 12)})`),
    ...field("plugin", plugin),
    ...field("signed by", key && keyed(actor, key)),
  ];
}

/** Why a transaction was made, from which commit, and who planned and approved it. */
export function accountLines(transaction: HistoryDocument): Line[] {
  const { signer, reason, command } = transaction;
  return [
    ...field("reason", reason),
    ...field("command", command),
    ...field("commit", commitOf(transaction)),
    ...field("signed by", signer),
    ...authorLines(transaction),
    ...approvalLines(transaction),
  ];
}

function transactionLines(transaction: HistoryDocument): Line[] {
  const { txn, actor, plan, began, changes, notes } = transaction;
  return [
    toned("bold", `${began}  ${actor}  [txn ${txn}]${plan ? `  ${plan}` : ""}`),
    ...accountLines(transaction),
    ...changes.flatMap(({ addr, outcome, revision, error }) => [
      `  ${addr}: ${outcome}${revision ? ` (revision ${revision})` : ""}`,
      ...errorLines(error),
    ]),
    ...notes.map((note) => `  ${note}`),
    ...closingLines(transaction),
  ];
}

function authorLines(transaction: HistoryDocument): Line[] {
  const author = plannerOf(transaction);
  if (!author) return [];
  return [
    ...field("planned by", `${keyed(author.name, author.key)}, ${author.time}`),
    ...[
      ...field("for", author.for && keyed(author.for.name, author.for.key)),
      ...field("reason", author.reason),
      ...field("label", author.label),
      ...field("commit", commitOf(author)),
    ].map((line) => `  ${line}`),
  ];
}

function approvalLines({ required, approvers, approvals }: HistoryDocument): Line[] {
  return [
    ...required.flatMap((needed) => field("required", `${describeRequirement(needed)}, by ${needed.by}`)),
    ...field("approved by", approvers.join(", ")),
    ...approvals.map(
      ({ name, key, role, groups, time }) =>
        `    ${keyed(name, key)}, ${role}${inGroups(groups)}${time ? `, ${time}` : ""}`,
    ),
  ];
}

function errorLines(error: string | null): Line[] {
  return error?.split(/\r?\n/).map((line) => toned("red", `    ${line}`.trimEnd())) ?? [];
}

function closingLines({ ended, addresses, failed, summary, remaining, errors }: HistoryDocument): Line[] {
  if (!ended)
    return [
      toned("yellow", `  not ended: it is running, or died. It may have changed ${listSome(addresses)}`),
    ];
  if (!failed || !summary) return [];
  return [toned("red", `  stopped: ${countsOf(summary, remaining)}`), ...errors.flatMap(errorLines)];
}

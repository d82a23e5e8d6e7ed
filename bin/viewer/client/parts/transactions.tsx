import type { Act, LogEntry, Transaction } from "../../documents.ts";
import { useIsLive } from "../connection.ts";
import { amended, href, planHref, resourceHref } from "../router.ts";
import { counted, numeral, type Tone } from "../words.ts";
import { Command } from "./command.tsx";
import { Badge, Time } from "./marks.tsx";

const OUTCOMES = new Map<string, Tone>([
  ["created", "good"],
  ["updated", "warn"],
  ["replaced", "bad"],
  ["destroyed", "bad"],
  ["interrupted", "bad"],
]);

const ACTS = new Map<string, Tone>([
  ["plan rejected", "bad"],
  ["approval withdrawn", "warn"],
]);

const FATES = { running: "special", failed: "bad", interrupted: "bad" } as const;

export function LogEntries({ entries }: { entries: readonly LogEntry[] }) {
  return (
    <ol class="card rows log">
      {entries.map((entry) =>
        "txn" in entry ? (
          <TransactionEntry key={entry.txn} {...entry} />
        ) : (
          <ActEntry key={`${entry.time} ${entry.action} ${entry.subject ?? ""}`} {...entry} />
        ),
      )}
    </ol>
  );
}

function ActEntry({ time, actor, action, subject, plan, reason, isSigned }: Act) {
  return (
    <li tabIndex={-1} data-item>
      <Who actor={actor} time={time} />
      <div>
        <p>
          <Badge tone={ACTS.get(action) ?? "info"}>{action}</Badge> {subject} {plan && <PlanLink {...plan} />}
        </p>
        {reason && <p>{reason}</p>}
        {isSigned && <p class="muted">signed by {actor}</p>}
      </div>
    </li>
  );
}

function TransactionEntry(transaction: Transaction) {
  const { txn, actor, signer, reason, command, plan, commit, author, began, fate, approvers } = transaction;
  const { changes, more, unaccounted, remaining, errors, notes } = transaction;
  // A page that has lost the state cannot tell that it still runs.
  const label = !useIsLive() && fate === "running" ? "was running" : fate;
  return (
    <li class={fate} tabIndex={-1} data-item>
      <Who actor={actor} time={began} />
      <div>
        <p>
          {fate !== "finished" && <Badge tone={FATES[fate]}>{label}</Badge>} {reason}
          {!reason && command && <Command line={command} />}
        </p>
        {reason && command && (
          <p class="muted">
            <Command line={command} />
          </p>
        )}
        <p class="muted">
          <code>txn {txn}</code>
          {plan && (
            <>
              {" · "}
              <PlanLink {...plan} />
            </>
          )}
          {commit && <code> · commit {commit.slice(0, 12)}</code>}
          {author && ` · planned by ${author.name}`}
          {author?.reason && author.reason !== reason && ` (${author.reason})`}
          {signer && ` · signed by ${signer}`}
          {approvers.length > 0 && ` · approved by ${approvers.join(", ")}`}
        </p>
        <ul class="outcomes">
          {changes.map((change) => (
            <Outcome key={change.addr} {...change} />
          ))}
        </ul>
        {more > 0 && <a href={amended({ txn })}>Show {numeral(more)} more</a>}
        {errors.map((error) => (
          <pre key={error} class="cause bad">
            {error}
          </pre>
        ))}
        {remaining > 0 && <p class="muted">It stopped with {counted(remaining, "change")} not finished.</p>}
        {unaccounted && (
          <p class="muted">
            {fate === "running" ? "It may change" : "It never ended, and may have changed"}{" "}
            <code>{unaccounted}</code>.
          </p>
        )}
        {notes.map((note) => (
          <p key={note} class="muted">
            {note}
          </p>
        ))}
      </div>
    </li>
  );
}

export function Who({ actor, time }: { actor: string; time: string }) {
  return (
    <div>
      <strong>{actor}</strong>
      <p class="muted">
        <Time time={time} />
      </p>
    </div>
  );
}

/** Of a plan that has been removed, all that is left is in the log. */
function PlanLink({ id, isStored }: NonNullable<Transaction["plan"]>) {
  return (
    <>
      <a href={isStored ? planHref(id) : href("/log", { plan: id })} data-afresh>
        <code>{id}</code>
      </a>
      {!isStored && " (removed)"}
    </>
  );
}

function Outcome({ addr, outcome, revision, error }: Transaction["changes"][number]) {
  return (
    <li>
      <span class={`outcome ${error ? "bad" : (OUTCOMES.get(outcome) ?? "quiet")}`}>{outcome}</span>
      <div>
        {outcome.startsWith("output") ? (
          <code>{addr}</code>
        ) : (
          <a class="address" href={resourceHref(addr)}>
            {addr}
          </a>
        )}
        {revision ? <span class="muted"> revision&nbsp;{revision}</span> : null}
        {error && <pre class="cause bad">{error}</pre>}
      </div>
    </li>
  );
}

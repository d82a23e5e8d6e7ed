import type { Page, Transaction } from "../../documents.ts";
import { amended, resourceHref } from "../router.ts";
import { numeral, type Tone } from "../words.ts";
import { Pager } from "./layout.tsx";
import { Badge, Time } from "./marks.tsx";

const OUTCOMES = new Map<string, Tone>([
  ["created", "good"],
  ["updated", "warn"],
  ["replaced", "bad"],
  ["destroyed", "bad"],
  ["interrupted", "bad"],
]);

export function Transactions({ page }: { page: Page<Transaction> }) {
  return (
    <>
      <ol class="card rows log">
        {page.items.map((transaction) => (
          <Entry key={transaction.txn} {...transaction} />
        ))}
      </ol>
      <Pager page={page} />
    </>
  );
}

function Entry({
  txn,
  actor,
  signer,
  reason,
  command,
  plan,
  commit,
  author,
  began,
  ended,
  approvers,
  changes,
  more,
  notes,
}: Transaction) {
  return (
    <li tabIndex={-1} data-item>
      <div>
        <strong>{actor}</strong>
        <p class="muted">
          <Time time={began} />
        </p>
      </div>
      <div>
        <p>
          {reason || <code>{command}</code>} {!ended && <Badge tone="special">running, or died</Badge>}
        </p>
        <p class="muted">
          <code>
            {[`txn ${txn}`, plan, commit && `commit ${commit.slice(0, 12)}`].filter(Boolean).join(" · ")}
          </code>
          {author && ` · planned by ${author.name}${author.reason ? ` (${author.reason})` : ""}`}
          {signer && ` · signed by ${signer}`}
          {approvers.length > 0 && ` · approved by ${approvers.join(", ")}`}
        </p>
        <ul class="outcomes">
          {changes.map(({ addr, outcome, revision, error }) => (
            <li key={addr}>
              <span class={`outcome ${error ? "bad" : (OUTCOMES.get(outcome) ?? "quiet")}`}>{outcome}</span>
              <span>
                {outcome.startsWith("output") ? (
                  <code>{addr}</code>
                ) : (
                  <a class="address" href={resourceHref(addr)}>
                    {addr}
                  </a>
                )}
                {revision ? <span class="muted"> revision {revision}</span> : null}
                {error && <span class="muted"> {error}</span>}
              </span>
            </li>
          ))}
        </ul>
        {more > 0 && <a href={amended({ txn })}>Show {numeral(more)} more</a>}
        {notes.map((note) => (
          <p key={note} class="muted">
            {note}
          </p>
        ))}
      </div>
    </li>
  );
}

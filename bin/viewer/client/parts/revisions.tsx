import type { Commit, History, Revision } from "../../documents.ts";
import { amended, planHref, resourceHref, useQuery } from "../router.ts";
import { counted, type Tone } from "../words.ts";
import { toTop } from "./layout.tsx";
import { Badge } from "./marks.tsx";
import { Who } from "./transactions.tsx";
import { Values } from "./values.tsx";

const TONES: readonly (readonly [RegExp, Tone])[] = [
  [/(replaced|destroyed|forgotten)$/, "bad"],
  [/created$/, "good"],
  [/(updated|accepted)$/, "warn"],
];

/** The revisions of the resource that is now at `addr`. */
export function Revisions({ addr, history: { revisions, next } }: { addr: string; history: History }) {
  const { before } = useQuery("before");
  return (
    <>
      <ol class="card rows log revisions">
        {revisions.map((revision) => (
          <Entry key={`${revision.txn} ${revision.addr}`} {...revision} isHere={revision.addr === addr} />
        ))}
      </ol>
      {(before ?? next) && (
        <nav class="pager" aria-label="Pages of the history">
          <a class="button" href={before ? amended({ was: null, before: null }) : undefined} onClick={toTop}>
            Latest
          </a>
          <a class="button" href={next ? amended(next) : undefined} onClick={toTop}>
            Earlier
          </a>
        </nav>
      )}
    </>
  );
}

const commitOf = (commit: Commit | null) =>
  commit && (
    <span title={commit.id}>
      commit <code>{commit.id.slice(0, 12)}</code>
      {commit.isDirty && ", with uncommitted changes"}
    </span>
  );

function Entry({ isHere, ...told }: Revision & { isHere: boolean }) {
  const { addr, revision, outcome, time, actor, reason, author, command, note } = told;
  const [, tone = "info"] = TONES.find(([pattern]) => pattern.test(outcome)) ?? [];
  return (
    <li tabIndex={-1} data-item>
      <Who actor={actor} time={time} />
      <div>
        <p>
          <Badge tone={tone}>{outcome}</Badge>{" "}
          {isHere ? (
            <code>{addr}</code>
          ) : (
            <a class="address" href={resourceHref(addr)}>
              {addr}
            </a>
          )}
          {revision > 0 && <span class="muted"> revision {revision}</span>}
        </p>
        <p>{reason ?? author?.reason ?? <code>{command}</code>}</p>
        <Account {...told} />
        {note && <p class="muted note">{note}</p>}
        <Difference {...told} />
      </div>
    </li>
  );
}

function Account({ txn, reason, plan, commit, author, approvers, signer }: Revision) {
  return (
    <p class="muted account">
      <code>txn {txn}</code>
      {commitOf(commit)}
      {plan && (
        <span>
          <a class="address" href={planHref(plan)}>
            {plan}
          </a>
        </span>
      )}
      {author && (
        <span>
          planned by {author.name}
          {reason && author.reason && author.reason !== reason && <bdi> ({author.reason})</bdi>}
          {author.commit && author.commit.id !== commit?.id && <> at {commitOf(author.commit)}</>}
        </span>
      )}
      {approvers.length > 0 && <span>approved by {approvers.join(", ")}</span>}
      {signer && <span>signed by {signer}</span>}
    </p>
  );
}

/** A create or a destroy lists every value, so it is folded. */
function Difference({ rows, outcome, revision }: Revision) {
  if (rows.length === 0) return null;
  const values = (
    <div class="card">
      <Values rows={rows} isDifference />
    </div>
  );
  if (revision > 0 && outcome !== "created") return values;
  return (
    <details>
      <summary class="muted">{counted(rows.length, "value")}</summary>
      {values}
    </details>
  );
}

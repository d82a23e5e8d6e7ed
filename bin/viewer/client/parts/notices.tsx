import type { Claim, Notice } from "../../documents.ts";
import { planHref } from "../router.ts";
import { counted, type Tone } from "../words.ts";
import { Time } from "./marks.tsx";

const MOST = 10;

export function Notices({
  tone,
  title,
  notices = [],
}: {
  tone: Tone;
  title?: string;
  notices?: readonly Notice[];
}) {
  if (notices.length === 0) return null;
  const notice = ({ summary, detail, next }: Notice, i: number) => (
    <div key={i}>
      <p>{summary}</p>
      {detail && <pre>{detail}</pre>}
      {next && <p class="muted">{next}</p>}
    </div>
  );
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      {title && <h3>{title}</h3>}
      {notices.slice(0, MOST).map(notice)}
      {notices.length > MOST && (
        <details>
          <summary>and {counted(notices.length - MOST, "other")}</summary>
          {notices.slice(MOST).map(notice)}
        </details>
      )}
    </div>
  );
}

export const asNotices = (lines: readonly string[]): Notice[] => lines.map((summary) => ({ summary }));

const HOLDING: Record<Claim["kind"], string> = {
  apply: "is applying",
  edit: "is editing",
  collection: "is collecting",
  reservation: "has reserved",
  retirement: "is moving",
};

export function Claims({ claims }: { claims: readonly Claim[] }) {
  if (claims.length === 0) return null;
  return (
    <div class="notice special" role="note" aria-label="Claims">
      {claims.map((claim) => (
        <ClaimLine key={claim.id} {...claim} />
      ))}
    </div>
  );
}

export function ClaimLine({ kind, actor, reason, plan, since, writes }: Claim) {
  return (
    <p>
      <strong>{actor}</strong> {HOLDING[kind]}{" "}
      <code>{writes || plan || (kind === "retirement" ? "the state" : "the outputs")}</code>
      <span class="muted">
        {" "}
        · <bdi>{reason}</bdi> · began <Time time={since} />
        {plan && (
          <>
            {" "}
            · <a href={planHref(plan)}>{plan}</a>
          </>
        )}
      </span>
    </p>
  );
}

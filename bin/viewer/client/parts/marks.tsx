import type { ComponentChildren } from "preact";
import type { Action, Counts, PlanHead, Resource } from "../../documents.ts";
import { Signal, useSignal } from "../signal.ts";
import { ACTIONS, columnsOf, counted, forecast, numeral, relative, STATUSES, type Tone } from "../words.ts";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StatusBadge({ plan: { status, isApplying } }: { plan: PlanHead }) {
  const { label, tone, isOpen } = STATUSES[status];
  return isOpen && isApplying ? <Badge tone="special">applying</Badge> : <Badge tone={tone}>{label}</Badge>;
}

export function Sign({ action }: { action: Action }) {
  const { sign, label, tone } = ACTIONS[action];
  return (
    <span class={`sign ${tone}`} role="img" aria-label={label} title={label}>
      {sign}
    </span>
  );
}

export function Tally({ counts }: { counts: Counts }) {
  return (
    <span class="tally" role="img" aria-label={forecast(counts)} title={forecast(counts)}>
      {columnsOf(counts).map(({ verb, amount, sign, tone }) => (
        <span key={verb} class={amount > 0 ? tone : "quiet"}>
          {" "}
          {sign + numeral(amount)}
        </span>
      ))}
      {counts.outputs > 0 && <span class="warn"> {counted(counts.outputs, "output")}</span>}
    </span>
  );
}

/** What is notable about a resource, the most pressing first. */
export function marksOf({ impact, claim, drifted, unsettled }: Resource): { label: string; tone: Tone }[] {
  const holding = claim?.kind === "reservation" ? "reserved" : "claimed";
  return [
    impact && (impact === "affected" ? ({ label: "affected", tone: "info" } as const) : ACTIONS[impact]),
    claim && ({ label: `${holding} by ${claim.actor}`, tone: "special" } as const),
    drifted && ({ label: "drifted", tone: "warn" } as const),
    unsettled && ({ label: unsettled, tone: "bad" } as const),
  ].flatMap((mark) => mark || []);
}

export function Marks({ resource }: { resource: Resource }) {
  return (
    <span class="marks">
      {marksOf(resource).map(({ label, tone }) => (
        <Badge key={label} tone={tone}>
          {label}
        </Badge>
      ))}
    </span>
  );
}

const ticks = new Signal(0);
setInterval(() => ticks.set(ticks.value + 1), 30_000);

export function Time({ time }: { time: string }) {
  useSignal(ticks);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {relative(time, Date.now())}
    </time>
  );
}

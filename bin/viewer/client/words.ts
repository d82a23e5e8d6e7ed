import type { Action, Counts, Status } from "../documents.ts";

export type Tone = "good" | "warn" | "bad" | "info" | "special" | "quiet";

export const ACTIONS: Record<Action, { sign: string; label: string; tone: Tone }> = {
  create: { sign: "+", label: "create", tone: "good" },
  update: { sign: "~", label: "update", tone: "warn" },
  replace: { sign: "±", label: "replace", tone: "bad" },
  delete: { sign: "−", label: "destroy", tone: "bad" },
  forget: { sign: "·", label: "forget", tone: "bad" },
  read: { sign: "‹", label: "read", tone: "quiet" },
  move: { sign: "→", label: "move", tone: "info" },
  import: { sign: "↓", label: "import", tone: "info" },
  protect: { sign: "■", label: "protect", tone: "good" },
  unprotect: { sign: "□", label: "unprotect", tone: "bad" },
};

export const STATUSES: Record<Status, { label: string; tone: Tone; isOpen: boolean }> = {
  pending: { label: "pending", tone: "info", isOpen: true },
  partial: { label: "partly applied", tone: "warn", isOpen: true },
  "partly-stale": { label: "partly stale", tone: "warn", isOpen: true },
  stale: { label: "stale", tone: "bad", isOpen: false },
  applied: { label: "applied", tone: "good", isOpen: false },
  expired: { label: "expired", tone: "quiet", isOpen: false },
  rejected: { label: "rejected", tone: "bad", isOpen: false },
};

export const numeral = (amount: number) => amount.toLocaleString("en");
export const counted = (amount: number, noun: string) =>
  `${numeral(amount)} ${noun}${amount === 1 ? "" : "s"}`;

const COLUMNS = [
  ["add", "create"],
  ["change", "update"],
  ["destroy", "delete"],
  ["forget", "forget"],
  ["move", "move"],
  ["import", "import"],
  ["protect", "protect"],
  ["unprotect", "unprotect"],
] as const;

/** Those after the first three are rare, and get a column only when there are some. */
export const columnsOf = (counts: Counts) =>
  COLUMNS.filter(([verb], i) => i < 3 || counts[verb] > 0).map(([verb, action]) => ({
    verb,
    amount: counts[verb],
    ...ACTIONS[action],
  }));

export const forecast = (counts: Counts) =>
  columnsOf(counts)
    .map(({ verb, amount }) => `${numeral(amount)} to ${verb}`)
    .concat(counts.outputs > 0 ? `${counted(counts.outputs, "output")} to change` : [])
    .join(", ");

const RELATIVE = new Intl.RelativeTimeFormat("en");

/** "just now", "5 minutes ago", "in 7 days". */
export function relative(time: string, now: number): string {
  const minutes = (Date.parse(time) - now) / 60_000;
  const size = Math.abs(minutes);
  if (size < 1) return "just now";
  if (size < 59.5) return RELATIVE.format(Math.round(minutes), "minute");
  if (size < 47.5 * 60) return RELATIVE.format(Math.round(minutes / 60), "hour");
  return RELATIVE.format(Math.round(minutes / (24 * 60)), "day");
}

export const OUT_OF_DATE = "This page is not up to date with the state.";

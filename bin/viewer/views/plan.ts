import { createHash } from "node:crypto";
import {
  changeDocument,
  forgottenBy,
  fromPlanned,
  listSome,
  isRetyped,
  losesMask,
  otherInputs,
  PravoError,
  protectionOf,
  REPORTED_GONE,
  sidesOf,
  sketchedArguments,
  tally,
  visibleChanges,
  type Examined,
  type Marked,
  type Visible,
} from "../../../kernel/host.ts";
import { diff } from "../../diffs/diff.ts";
import { stepTitle } from "../../render/provisioners.ts";
import { workspaceFlag } from "../../render/stored-plans.ts";
import type { Change, Notice, PlanDetail } from "../documents.ts";
import type { PlanReading } from "../reader.ts";
import type { StateView } from "../state-view.ts";
import { transactionOf, type Chronicle } from "./log.ts";
import { noticeOf } from "./notices.ts";
import { matcher, pageOf } from "./paging.ts";
import { countsOf, headOf, intentions, openPlans } from "./plans.ts";
import { rowsOf, wantsWhole } from "./rows.ts";

const CHANGES_PER_PAGE = 50;
const DESTROYS_NAMED = 8;
const APPLIES_SHOWN = 10;
const MASKED = { showSensitive: false };

/** Of a partly stale plan only a part is applied, so that part counts too. */
function fingerprintOf({ digest, summary }: Examined): string {
  return createHash("sha256")
    .update(JSON.stringify([digest, summary.apply_only]))
    .digest("hex");
}

export function requireShown(examined: Examined, fingerprint: string): void {
  if (fingerprintOf(examined) === fingerprint) return;
  throw new PravoError("stale", {
    summary: "the plan, or the part of it that still applies, has changed since it was shown",
    next: "Nothing was done. Read it again first.",
  });
}

export function planDetail(
  examined: PlanReading,
  stateView: StateView | undefined,
  chronicle: Chronicle,
  query: URLSearchParams,
): PlanDetail {
  const { plan, summary, redact } = examined;
  const hide = (side?: Marked | null) => (side ? examined.markEchoes(side) : undefined);
  const whole = wantsWhole(query);
  const standings = new Map(summary.changes.map((change) => [change.addr, change]));

  const draw = (change: Visible): Change => {
    const { before, after } = sidesOf(change);
    const {
      addr,
      type,
      action,
      reasons,
      from,
      import: imported,
      create_before_destroy: createsFirst,
      prevent_destroy: protection,
    } = changeDocument(change, MASKED);
    const { done = false, conflicts = false } = standings.get(addr) ?? {};
    const forcing = change.action === "replace" ? change.forcesReplacement : [];
    const origins = [
      from && `moves from ${from}${change.formerType === undefined ? "" : ` (${change.formerType})`}`,
      imported && `imports ${imported}`,
      createsFirst && "the new object is created first",
    ].filter((note) => typeof note === "string");
    const notes = action === "move" || action === "import" ? origins : [...origins, ...reasons];
    const rows = rowsOf(diff(hide(before), hide(after), forcing), { whole });
    const provisioners = (change.provisioners ?? []).map((step) => ({
      title: stepTitle(step),
      // Every line of it will run, so none is left out.
      rows: rowsOf(diff(undefined, hide({ value: sketchedArguments(step, false), sensitive: [] })), {
        whole: true,
      }),
    }));
    return {
      addr,
      type,
      action,
      reasons: notes.map(redact),
      protection,
      done,
      conflicts: conflicts && !summary.rejection,
      rows,
      provisioners,
    };
  };

  const matches = matcher(query.get("q"));
  const changes = visibleChanges(plan).filter(({ address, type }) => matches(address, type));
  const intended = intentions(summary);
  const remaining = visibleChanges(plan).filter(({ address }) => intended.has(address));
  const setting = { redact, claims: stateView?.claims ?? [] };
  const key = stateView?.member?.key;
  const listed = stateView?.plans.find(({ id }) => id === summary.id);
  const others = stateView ? openPlans(stateView).filter(({ id }) => id !== summary.id) : [];
  const latest = chronicle.histories.slice(-APPLIES_SHOWN).toReversed();
  const applies = stateView ? latest.map((apply) => transactionOf(apply, chronicle, stateView, query)) : [];
  return {
    ...headOf(
      { ...summary, approvals: listed?.approvals, reserved_until: listed?.reserved_until ?? null },
      setting,
    ),
    appliedBy: (summary.applied && applies[0]?.actor) ?? null,
    fingerprint: fingerprintOf(examined),
    flags: workspaceFlag(plan),
    lastTxn: examined.txns.at(-1) ?? null,
    applies,
    command: redact(summary.command),
    otherInputs: otherInputs(plan, MASKED),
    isOwn: key !== undefined && [plan.authorKey, plan.for?.key].includes(key),
    blastRadius: summary.summary.blast_radius,
    remaining: countsOf(
      tally(remaining),
      remaining.map((change) => ({ action: change.action, prevent_destroy: protectionOf(change) })),
      plan.outputs.length,
    ),
    destroys: remaining
      .filter((change) => tally([change]).destroy > 0)
      .slice(0, DESTROYS_NAMED)
      .map(({ address }) => address),
    forgets: remaining
      .filter(({ action }) => action === "forget")
      .slice(0, DESTROYS_NAMED)
      .map(({ address }) => address),
    unprotects: remaining
      .filter((change) => protectionOf(change) === "lifted")
      .slice(0, DESTROYS_NAMED)
      .map(({ address }) => address),
    changes: pageOf(changes, query.get("page"), CHANGES_PER_PAGE, draw),
    outputs: plan.outputs.flatMap(({ address, before, after }) =>
      rowsOf(diff(hide(before), hide(after && fromPlanned(after))), { name: address, whole }),
    ),
    drift: plan.drift.flatMap(({ address, attributes }) =>
      attributes.flatMap(({ path, recorded, real }) =>
        rowsOf(diff(hide(recorded), hide(real)), { name: address, path, whole }),
      ),
    ),
    warnings: notesOn(examined),
    overlaps: others.flatMap((other) => {
      const addrs = [...intentions(other).keys()].filter((addr) => intended.has(addr)).sort();
      return addrs.length > 0 ? [{ plan: headOf(other, setting), addrs: listSome(addrs, 5) }] : [];
    }),
  };
}

function notesOn({ plan }: Examined): Notice[] {
  return [
    ...plan.warnings.map(noticeOf),
    ...(plan.leftOut
      ? [{ summary: `this plan is partial, and leaves out ${listSome(plan.leftOut) || "nothing"}` }]
      : []),
    ...plan.drift.map((drift) => ({
      summary: `${drift.address}: ${drift.gone ? REPORTED_GONE : "changed outside pravo"}`,
    })),
    ...plan.outputs.filter(losesMask).map(({ address }) => ({
      summary: `${address}: it is no longer sensitive, and will be printed in clear`,
    })),
    ...plan.outputs
      .filter(isRetyped)
      .map(({ address }) => ({ summary: `${address}: it keeps its value, and changes its type` })),
    ...forgottenBy(plan).map((address) => ({ summary: `${address}: its record will be removed` })),
    ...plan.deferred.map(({ address, waitsFor }) => ({
      summary: `part of ${address || "the top level"} is deferred to the next plan: it waits for ${listSome(waitsFor)}`,
    })),
  ];
}

import {
  describeAge,
  driftedAttributes,
  forgottenBy,
  formatPath,
  fromPlanned,
  hasVisibleChanges,
  isOfDeposed,
  isRetyped,
  listSome,
  REPORTED_GONE,
  losesMask,
  partialDocument,
  protectionOf,
  SENSITIVE,
  shown,
  sidesOf,
  summaryOf,
  toJson,
  visibleChanges,
  type Diagnostic,
  type Marked,
  type Plan,
  type Protection,
  type Stats,
  type Visible,
} from "../../kernel/host.ts";
import { diff } from "../diffs/diff.ts";
import { toned, type Line } from "../terminal/screen.ts";
import { diagnosticLines } from "./diagnostics.ts";
import { diffLines, driftedAttributeLines, listingLines, resourceLines, type Sign } from "./diff.ts";
import { stepLines } from "./provisioners.ts";
import type { Style } from "./values.ts";

const ACTIONS: Record<Visible["action"], Sign & { readonly phrase: string }> = {
  create: { symbol: "+", tone: "green", phrase: "will be created" },
  update: { symbol: "~", tone: "yellow", phrase: "will be updated in place" },
  replace: { symbol: "-/+", tone: "red", phrase: "must be replaced" },
  delete: { symbol: "-", tone: "red", phrase: "will be destroyed" },
  forget: {
    symbol: ".",
    tone: "red",
    phrase: "will be forgotten: its record is removed, and the object stays",
  },
  move: { symbol: "->", tone: "cyan", phrase: "will be moved" },
  import: { symbol: "<-", tone: "cyan", phrase: "will be imported" },
  protect: { symbol: "!", tone: "green", phrase: "will be protected: prevent_destroy is added" },
  unprotect: { symbol: "!", tone: "red", phrase: "will lose its protection: prevent_destroy is lifted" },
  read: { symbol: "<=", tone: "cyan", phrase: "will be read during apply" },
};

const KEEP_THE_OBJECT = ["record", "retire", "move", "protect", "unprotect"];
const PROTECTIONS = { added: "protect", lifted: "unprotect" } as const;

/** `warnings` come after those that the plan itself holds. `left` are the changes that `--only` has taken out. */
export function planLines(
  plan: Plan,
  warnings: readonly Diagnostic[],
  style: Style,
  left: readonly string[] = [],
): Line[] {
  const changes = visibleChanges(plan);
  const outputs = outputLines(plan, style);
  const paragraphs: Line[][] = [
    driftNotes(plan, style),
    changes.length > 0 ? ["pravo will perform the following actions:"] : [],
    ...changes.map((change) => changeLines(change, plan, style)),
    outputs.length > 0 ? ["Changes to outputs:", ...outputs] : [],
    deferredNotes(plan),
    partialNotes(plan),
    left.length > 0 ? [toned("yellow", `--only leaves for later: ${listSome(left)}`)] : [],
    [conclusion(plan, left.length > 0), graphLine(plan.stats)],
    [...plan.warnings, ...warnings].flatMap((warning) => diagnosticLines("Warning", warning)),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .flatMap((lines, i) => (i === 0 ? lines : ["", ...lines]));
}

function unmasked(side: Marked | undefined, { showSensitive }: Style): Marked | undefined {
  return side && showSensitive ? { ...side, sensitive: [] } : side;
}

export function outputLines({ outputs }: Plan, style: Style): Line[] {
  return outputs.flatMap((output) => {
    const { address, before, after } = output;
    const part = diff(
      unmasked(before ?? undefined, style),
      unmasked(after ? fromPlanned(after) : undefined, style),
    );
    return [
      ...(losesMask(output)
        ? [toned("red", `  # ${address} is no longer sensitive, and will be printed in clear`)]
        : []),
      ...(isRetyped(output) ? [toned("yellow", `  # ${address} keeps its value, and changes its type`)] : []),
      ...diffLines(style.notation.head(address), part, style),
    ];
  });
}

/** The first line names the change. */
export function changeLines(change: Visible, plan: Plan, style: Style): Line[] {
  const lines = headline(change, Date.parse(plan.created));
  if ("next" in change && change.action !== "import") return lines;
  const head = style.notation.head(change.address);
  const { before, after } = sidesOf(change);
  // What is imported or forgotten is listed in full, since no other plan shows it.
  if ((change.action === "import" || change.action === "forget") && before)
    return [...lines, ...listingLines(head, shown(before, style), style)];
  const forcing = change.action === "replace" ? change.forcesReplacement : [];
  return [
    ...lines,
    ...resourceLines(
      head,
      diff(unmasked(before, style), unmasked(after, style), forcing),
      style,
      signOf(change),
    ),
    ...stepLines(change, style),
  ];
}

function signOf(change: Visible): (typeof ACTIONS)[Visible["action"]] {
  const usual = ACTIONS[change.action];
  if (change.action === "replace" && change.createFirst) return { ...usual, symbol: "+/-" };
  const fate = change.action === "forget" ? "forgotten" : "destroyed";
  return isOfDeposed(change) ? { ...usual, phrase: `has a deposed object, which will be ${fate}` } : usual;
}

function headline(change: Visible, now: number): Line[] {
  const { address, type, action, from, formerType, import: id } = change;
  const origin = formerType === undefined ? from : `${from} (${formerType})`;
  const source = origin ?? (id === undefined ? undefined : id === SENSITIVE ? id : toJson(id));
  const title = `  # ${address} (${type}) ${signOf(change).phrase}`;
  if (action === "protect" || action === "unprotect") return [toned("bold", title)];

  const protection = protectionOf(change);
  const sign = protection && ACTIONS[PROTECTIONS[protection]];
  const notes = sign ? [toned(sign.tone ?? "bold", `  # it ${sign.phrase}`)] : [];
  if (action === "move" || action === "import") return [toned("bold", `${title} from ${source}`), ...notes];

  const lines = [toned("bold", title), ...notes];
  if (source !== undefined)
    lines.push(toned("cyan", `  # it is ${from ? "moved" : "imported"} from ${source}`));
  if (action !== "create" && id === undefined) lines.push(toned("dim", `  # ${change.reasons.join("; ")}`));
  if (
    (action === "delete" || action === "replace" || action === "forget") &&
    id === undefined &&
    change.lastApplied
  ) {
    const { actor, time } = change.lastApplied;
    lines.push(
      toned("dim", `  # last applied by ${actor}, ${describeAge(now - Date.parse(time))} (${time})`),
    );
  }
  return lines;
}

export function driftNotes(plan: Plan, style: Style): Line[] {
  const { drift, changes } = plan;
  const forgotten = new Set(forgottenBy(plan));
  const actions = new Map(changes.map(({ address, action }) => [address, action]));
  const drifted = drift
    .filter(({ address }) => !forgotten.has(address))
    .flatMap((entry) => {
      const action = actions.get(entry.address);
      const what = entry.gone
        ? action === "create"
          ? "no longer exists"
          : REPORTED_GONE
        : "changed outside pravo";
      let then = "";
      if (action === "create") then = "; it will be created again";
      if (action && KEEP_THE_OBJECT.includes(action)) then = "; the next apply records that";
      if (entry.lingering) then = `; this plan leaves ${listSome(entry.lingering.map(formatPath))} as it is`;
      return [
        toned("yellow", `${entry.address}: ${what}${then}`),
        ...driftedAttributeLines(driftedAttributes(entry, style), style),
      ];
    });
  return [
    ...drifted,
    ...[...forgotten].map((address) =>
      toned("yellow", `${address}: ${REPORTED_GONE}; its record will be removed`),
    ),
  ];
}

export function deferredNotes({ deferred, waiting }: Plan): Line[] {
  if (deferred.length === 0) return [];
  return [
    toned(
      "yellow",
      "Part of the spec is deferred to the next plan, since its resources depend on values not known yet:",
    ),
    ...deferred.map(
      ({ address, waitsFor, at }) =>
        `  ${address || "the top level"}${at ? ` (${at})` : ""} waits for ${listSome(waitsFor)}`,
    ),
    ...(waiting.length > 0 ? [`  left as they are meanwhile: ${listSome(waiting)}`] : []),
  ];
}

export function partialNotes(plan: Plan): Line[] {
  const partial = partialDocument(plan);
  if (!partial) return [];
  const { target, exclude, left_out: leftOut } = partial;
  const limits = [
    ...(target.length > 0 ? [`targets ${listSome(target)}`] : []),
    ...(exclude.length > 0 ? [`excludes ${listSome(exclude)}`] : []),
  ];
  return [
    toned("yellow", `This plan is partial: it ${limits.join(", and ")}.`),
    `  left out: ${listSome(leftOut) || "nothing"}`,
  ];
}

/** What the three totals leave out. */
function otherCounts({ changes }: Plan): string {
  const howMany = (wanted: Protection) => changes.filter((change) => protectionOf(change) === wanted).length;
  const steps = changes.reduce((sum, { provisioners = [] }) => sum + provisioners.length, 0);
  const parts = [
    [changes.filter((change) => change.from !== undefined).length, "to move"],
    [changes.filter((change) => change.import !== undefined).length, "to import"],
    [howMany("added"), "to protect"],
    [howMany("lifted"), "to unprotect"],
    [steps, `provisioner${steps === 1 ? "" : "s"} to run`],
  ] as const;
  const text = parts.flatMap(([amount, words]) => (amount > 0 ? `${amount} ${words}` : [])).join(", ");
  return text && ` ${text}.`;
}

export function conclusion(plan: Plan, isPart = false): Line {
  const { add, change, destroy, forget } = summaryOf(plan);
  if (hasVisibleChanges(plan))
    return toned(
      "bold",
      `Plan: ${add} to add, ${change} to change, ${destroy} to destroy${forget ? `, ${forget} to forget` : ""}.${otherCounts(plan)}`,
    );
  if (isPart) return toned("green", "No changes in the part that --only names.");
  if (plan.leftOut?.length) return toned("green", "No changes in the part that the plan covers.");
  if (plan.destroy) return toned("green", "No changes. There is nothing to destroy.");
  if (plan.deferred.length > 0) return toned("green", "No changes outside the deferred part.");
  if (plan.stats.notRead === 0)
    return toned("green", "No changes. Your infrastructure matches the configuration.");
  return toned(
    "green",
    'No changes. The state matches the configuration; "pravo drift" compares it with the real world.',
  );
}

export function graphLine(stats: Stats): string {
  if (stats.records === 0) return `Graph: planned ${stats.planned}`;
  const parts = [
    [stats.skipped, "unchanged and skipped"],
    [stats.removed, "removed from the specification"],
    [stats.refreshed, "refreshed"],
    [stats.drifted, "drifted"],
    [stats.withinAge, "within refresh age"],
    [stats.notRead, "not read"],
  ] as const;
  const details = parts.filter(([amount]) => amount > 0).map(([amount, words]) => `, ${amount} ${words}`);
  return `Graph: planned ${stats.planned} of ${stats.declared}${details.join("")}.`;
}

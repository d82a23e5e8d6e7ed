import {
  ensure,
  objectionIn,
  readLogStart,
  type Act,
  type Address,
  type Authorship,
  type Commit,
  type Language,
  type Log,
  type LogEntry,
  type Workspace,
} from "../kernel/host.ts";

/** `stopped` is of the whole transaction, even where the rest is narrowed to one address. */
type End = LogEntry & { readonly stopped?: { readonly left: number } };

export interface History {
  readonly begin: LogEntry;
  readonly signer?: string;
  /** None while it runs, or if it died and nobody has broken its claim yet. */
  readonly ends: readonly End[];
}

/** The transactions, oldest first; with `address`, only what concerns that resource or group. */
export function historiesOf(log: Log, { addresses }: Language, address?: Address): History[] {
  const concerns = (other: Address) => address === undefined || addresses.isUnder(other, address);
  const narrowed = (notes?: readonly string[]) => notes?.filter((note) => subjectsOf(note).every(concerns));
  const histories = new Map<string, History & { ends: End[] }>();
  for (const { data: entry, signer } of log) {
    if (entry.kind === "end") {
      const records = entry.records?.filter((record) => concerns(record.address));
      const errors = entry.errors?.filter((error) => error.address === null || concerns(error.address));
      const unfinished = entry.unfinished?.filter(concerns);
      const stopped = entry.errors && { left: entry.unfinished?.length ?? 0 };
      histories
        .get(entry.txn)
        ?.ends.push({ ...entry, records, errors, unfinished, stopped, notes: narrowed(entry.notes) });
    } else if (entry.kind === "begin") {
      const declared = Object.entries(entry.declarations ?? {}).filter(([at]) => concerns(at as Address));
      const begin = {
        ...entry,
        addresses: entry.addresses?.filter(concerns),
        declarations: Object.fromEntries(declared),
        notes: narrowed(entry.notes),
      };
      histories.set(entry.txn, { begin, signer, ends: [] });
    }
  }
  // A side effect is only noted: the transaction did not set out to write that address.
  const isConcerned = ({ begin, ends }: History) =>
    Boolean(begin.addresses?.length) || ends.some(({ notes = [] }) => notes.flatMap(subjectsOf).length > 0);
  return [...histories.values()].filter((history) => address === undefined || isConcerned(history));
}

/** A note on one resource starts with its address and a colon. */
function subjectsOf(note: string): Address[] {
  return (/^(?:"(?:[^"\\]|\\.)*"|[^\s":])+(?=: )/.exec(note) ?? []) as Address[];
}

/** `acts` with the log's rejections and withdrawals. Each list keeps its order, and times only interleave them. */
export function withObjections(acts: readonly Act[], log: Log): Act[] {
  const rest = [...acts];
  const merged = objectionActs(log).flatMap((objection) => {
    const later = rest.findIndex(({ time }) => time > objection.time);
    return [...rest.splice(0, later < 0 ? rest.length : later), objection];
  });
  return [...merged, ...rest];
}

function objectionActs(log: Log): Act[] {
  return log
    .flatMap((entry) => objectionIn(entry) ?? [])
    .map(({ kind, time, actor, key, plan, reason }) => {
      const action = kind === "rejection" ? "plan rejected" : "approval withdrawn";
      return { time, actor, key, action, plan, reason };
    });
}

/** In entries. */
const FIRST_PAGE = 200;

/** Of a long log, a few at a time: the transactions that it starts with, up to an objection or one that has not ended by then. */
export async function* readFirstPage(workspace: Workspace, address?: Address): AsyncGenerator<History[]> {
  const given = new Set<string>();
  for await (const start of readLogStart(workspace, FIRST_PAGE)) {
    const objection = start.findIndex((entry) => objectionIn(entry));
    const histories = historiesOf(
      objection < 0 ? start : start.slice(0, objection),
      workspace.language,
      address,
    );
    const open = histories.findIndex(({ ends }) => ends.length === 0);
    const more = histories.slice(0, open < 0 ? undefined : open).filter(({ begin }) => !given.has(begin.txn));
    for (const { begin } of more) given.add(begin.txn);
    if (more.length > 0) yield more;
  }
}

// What `state log --json` prints. Fields may be added, and never changed or removed.

export type HistoryDocument = ReturnType<typeof historyDocument>;

export type ActDocument = ReturnType<typeof actDocument>;

export function historyDocument({ begin, signer, ends }: History) {
  const { txn, actor, time, command = null, reason = null, plan = null, author } = begin;
  const { addresses = [], approvers = [], approvals = [], required = [], declarations = {} } = begin;
  const { summary = null, stopped, errors = [] } = ends.find((end) => end.summary) ?? {};
  return {
    txn,
    actor,
    signer: signer ?? null,
    reason,
    command,
    ...commitDocument(begin.commit),
    plan,
    author: author ? authorDocument(author) : null,
    required,
    approvers,
    approvals: approvals.map(({ name, key, role, groups, time = null }) => ({
      name,
      key,
      role,
      ...(groups?.length && { groups }),
      time,
    })),
    began: time,
    ended: ends.at(-1)?.time ?? null,
    addresses,
    declarations,
    changes: changesOf(ends),
    failed: stopped !== undefined,
    summary,
    remaining: stopped?.left ?? 0,
    errors: errors.filter(({ address }) => address === null).map(({ text }) => text),
    notes: [begin, ...ends].flatMap(({ notes = [] }) => notes),
  };
}

/** Null for a plan that the same run made. */
export function plannerOf({ author, plan, actor, command }: HistoryDocument): HistoryDocument["author"] {
  return !plan && author?.name === actor && author.command === command ? null : author;
}

function commitDocument(commit: Commit | undefined) {
  return { commit: commit?.id ?? null, dirty: commit?.dirty ?? null };
}

function authorDocument(author: Authorship) {
  const { name, key = null, time, reason = null, command, label = null, digest = null, ...rest } = author;
  const beneficiary = rest.for ? { name: rest.for.name, key: rest.for.key ?? null } : null;
  return {
    name,
    key,
    time,
    for: beneficiary,
    reason,
    command,
    label,
    ...commitDocument(rest.commit),
    digest,
  };
}

/** Each record that was written, and then each change that did not get that far. */
function changesOf(ends: readonly End[]) {
  const records = new Map(ends.flatMap((end) => end.records ?? []).map((record) => [record.key, record]));
  const errors = new Map<Address, string[]>();
  for (const { address, text } of ends.flatMap((end) => end.errors ?? []))
    if (address !== null) ensure(errors, address, () => []).push(text);

  const written = new Set([...records.values()].map(({ address }) => address));
  const unwritten = [...new Set([...errors.keys(), ...ends.flatMap((end) => end.unfinished ?? [])])]
    .filter((address) => !written.has(address))
    .map((address) => ({ address, outcome: errors.has(address) ? "failed" : "not started", revision: null }));
  return [...records.values(), ...unwritten].map(({ address, outcome, revision = null }) => ({
    addr: address,
    outcome,
    revision,
    error: errors.get(address)?.join("\n") ?? null,
  }));
}

export function actDocument(act: Act) {
  const { time, actor, key = null, action, member = null, policy = null, plan = null, reason = null } = act;
  return { time, actor, key, action, member, policy, plugin: act.plugin ?? null, plan, reason };
}

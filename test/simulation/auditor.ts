import type { Applied, Plan, Store } from "../../kernel/host.ts";
import { ensure } from "../../kernel/model/collections.ts";
import type { Resource, ResourceRecord } from "../../kernel/model/record.ts";
import { isChange, type Gate, type Step } from "../kernel/rig/steps.ts";
import type { Team } from "../kernel/rig/team.ts";
import type { Process } from "./scheduler.ts";

/** A change that a provider made, and that its record does not hold yet. */
interface Unrecorded {
  readonly address: string;
  readonly txn: string;
  readonly result: Applied["object"];
  /** Of the object that it made, changed or deleted. */
  readonly id: string;
  wasKeptLate?: boolean;
}

/** The faults after which a run cannot know whether its write landed. */
const FAILED_WRITES = ["errorBefore", "errorAfter", "landsLate"];

const parse = (body: Uint8Array) => JSON.parse(new TextDecoder().decode(body));

/** The ids of all the objects that a record accounts for. */
const idsIn = (resource?: Resource | null) =>
  (resource ? [resource, ...(resource.deposed ?? [])] : []).map(({ attributes }) => attributes.id as string);

const holds = (resource: Resource | null, { result, id }: Unrecorded) =>
  result ? result.attributes.etag === resource?.attributes.etag : !idsIn(resource).includes(id);

/** Watches every write and every provider call, and holds the kernel to its promises after each. */
export class Auditor {
  /** The plan that each run applies. */
  readonly plans = new Map<Process, Plan>();
  /** What has happened at least once, so that a test can tell that the schedules reach it. */
  readonly seen = new Set<string>();
  readonly #violations: string[] = [];
  readonly #records = new Map<string, ResourceRecord>();
  readonly #txns = new Map<Process, string>();
  /** The last that each run wrote to each record. */
  readonly #writes = new Map<Process, Map<string, ResourceRecord>>();
  readonly #broken = new Set<string>();
  /** The records that a move has left, and has not yet written. */
  readonly #halfMoved = new Map<string, string>();
  readonly #closed = new Set<string>();
  readonly #notes: string[] = [];
  #unrecorded: Unrecorded[] = [];
  #hasMoved = false;
  #needsVerifying = false;

  constructor(private readonly team: Team) {}

  watchStore(process: Process, store: Store): Store {
    const put: Store["put"] = async (key, body, expected) => {
      const existed = this.team.store.objects.has(key);
      const version = await store.put(key, body, expected);
      if (key.startsWith("log/") && existed) this.#violations.push(`${key} was overwritten`);
      if (key.endsWith(".json")) this.#written(process, key, parse(body));
      return version;
    };
    return {
      ...store,
      put,
      delete: (...args) => store.delete(...args).then(() => void (this.#hasMoved = true)),
    };
  }

  watchProvider(process: Process, gate: Gate): Gate {
    return (step, perform) => {
      if (!isChange(step)) return gate(step, perform);
      const address = this.#addressOf(process, step);
      return gate(step, async () => {
        const { object, errors } = (await perform()) as Applied;
        const txn = this.#txns.get(process) ?? "";
        if (!errors)
          this.#unrecorded.push({
            address,
            txn,
            result: object,
            id: (object?.attributes.id as string) ?? step.id,
          });
        this.#hasMoved = true;
        return { object, errors };
      });
    };
  }

  /** Throws if a promise is broken at this moment. */
  async check(): Promise<void> {
    if (this.#hasMoved) this.#violations.push(...this.#unreported());
    if (this.#needsVerifying) this.#violations.push(...(await this.team.problems()));
    this.#hasMoved = this.#needsVerifying = false;
    if (this.#violations.length > 0) throw new Error(this.#violations.join("\n"));
  }

  /** The changes that neither a record holds nor `recover` has noted in the log. A plan must warn of each. */
  outstanding(): Unrecorded[] {
    return this.#unrecorded.filter(({ address, txn, result, wasKeptLate }) => {
      const id = wasKeptLate && result ? (result.attributes.id as string) : "";
      return !this.#notes.some((note) => [` ${address}: `, txn, id].every((part) => note.includes(part)));
    });
  }

  /** An object keeps its name when it moves, so its address is that of the intent written for the call. */
  #addressOf(process: Process, { target, id }: Step): string {
    const built =
      this.plans.get(process)?.changes.flatMap((change) => ("after" in change ? change.address : [])) ?? [];
    const intended = [...(this.#writes.get(process)?.values() ?? [])].find(
      ({ address, intent, resource }) =>
        intent && address.startsWith(target) && (id ? idsIn(resource).includes(id) : built.includes(address)),
    );
    if (!intended) this.#violations.push(`${process.name} changed ${target} with no intent`);
    return intended?.address ?? target;
  }

  #lateResults() {
    return [this.team.store, ...this.team.folders.values()]
      .flatMap(({ objects }) => [...objects])
      .flatMap(([key, { body }]) => (key.startsWith("late/") ? [parse(body)] : []));
  }

  #unreported(): string[] {
    const outstanding = this.outstanding();
    const late = outstanding.length > 0 ? this.#lateResults() : [];

    return outstanding.flatMap((change) => {
      const { address, txn } = change;
      const { intent, interrupted = [] } = this.#records.get(address) ?? {};
      const isLate = late.some(
        (kept) => kept.txn === txn && kept.address === address && holds(kept.resource, change),
      );
      change.wasKeptLate ||= isLate;
      const isIntended = !change.wasKeptLate && [intent, ...interrupted].some((open) => open?.txn === txn);
      return isLate || isIntended
        ? []
        : [`a change to ${address} by ${txn} is neither recorded nor reported`];
    });
  }

  #written(process: Process, key: string, document): void {
    const [folder] = key.split("/");
    this.#hasMoved = true;
    this.#needsVerifying ||= folder === "log" || folder === "resources" || folder === "outputs";

    if (folder === "resources") this.#recordWritten(process, document);
    if (folder === "log") this.#notes.push(...(document.notes ?? []));
    if (folder === "marks") this.seen.add("mark");
    if (folder === "claims") this.#claimWritten(process, document);
    if (folder !== "late") return;
    this.seen.add("late result");
    if (!this.#broken.has(document.txn) && !process.faults.some((fault) => FAILED_WRITES.includes(fault))) {
      this.#violations.push(
        `${process.name} lost its write to ${document.address}, though it held its claim`,
      );
    }
  }

  #claimWritten(process: Process, { id, status }): void {
    if (status === "held") this.#txns.set(process, id);
    if (status === "closed") this.#closed.add(id);
    if (status !== "broken") return;
    this.#broken.add(id);
    this.seen.add("broken claim");
  }

  #recordWritten(process: Process, after: ResourceRecord): void {
    const { address, resource } = after;
    const before = this.#records.get(address);
    this.#records.set(address, after);
    if ((this.#halfMoved.get(address) ?? after.txn) !== after.txn) this.seen.add("half a move");
    this.#halfMoved.delete(address);
    ensure(this.#writes, process, () => new Map()).set(address, after);
    if (resource?.deposed && this.plans.get(process)?.changes.some(({ retires }) => retires))
      this.seen.add("deposed object left");
    if (after.counter !== (before?.counter ?? 0) + 1) this.#violations.push(`a write to ${address} was lost`);
    if (after.stamp === (before?.stamp ?? null) && after.formerly?.length === before?.formerly?.length)
      return;
    if (this.#closed.has(after.txn)) this.#violations.push(`${address} was changed under a broken claim`);

    const hasMoved = this.#vacateOrigin(after);
    this.#requireKept(before?.resource, after);
    for (const other of this.#records.values()) {
      const shared = other !== after && idsIn(other.resource).find((id) => idsIn(resource).includes(id));
      if (shared) this.#violations.push(`${address} and ${other.address} both hold ${shared}`);
    }
    this.#unrecorded = this.#unrecorded.filter(
      (change) => change.address !== address || !holds(resource, change),
    );
    if (hasMoved) return;

    const change = this.plans.get(process)?.changes.find((planned) => planned.address === address);
    // Destroying a deposed object rewrites the record, but gives it no new edge.
    for (const edge of before?.resource?.deposed ? [] : (resource?.edges ?? [])) {
      if (!this.#leadsSomewhere(edge)) this.#requireWarning(address, edge, address);
    }
    // What was found gone was not destroyed by pravo, and a plan shows the dependents that it knows of.
    const wasFoundGone = change?.action === "record" || before?.resource?.deposed;
    const names = [address, change?.from];
    for (const other of resource || wasFoundGone ? [] : this.#records.values()) {
      const shownAs = this.plans.get(process)?.changes.find(({ from }) => from === other.address) ?? other;
      if (
        other.resource?.edges.some((edge) => names.includes(edge)) &&
        !change?.dependents.includes(shownAs.address)
      )
        this.#requireWarning(other.address, address, address);
    }
  }

  /** From the first write of a move on, the record that was left counts as empty. True if this is that write. */
  #vacateOrigin(after: ResourceRecord): boolean {
    const left = [...this.#records.values()].find(({ address, stamp }) =>
      after.formerly?.some((origin) => origin.address === address && origin.stamp === stamp),
    );
    if (!left) return false;
    this.#requireKept(left.resource, after);
    this.#records.set(left.address, { ...left, resource: null, stamp: null });
    this.#halfMoved.set(left.address, after.txn);
    return true;
  }

  #requireKept(before: Resource | null | undefined, { address, resource }: ResourceRecord): void {
    for (const id of idsIn(before)) {
      if (!idsIn(resource).includes(id) && this.team.cloud.objects.has(id))
        this.#violations.push(`the record of ${address} forgot ${id}, which exists`);
    }
  }

  #leadsSomewhere(edge: string): boolean {
    return [...this.#records.values()].some(
      ({ address, resource, formerly = [] }) =>
        resource && [address, ...formerly.map((origin) => origin.address)].some((name) => name === edge),
    );
  }

  #requireWarning(dependent: string, destroyed: string, written: string): void {
    // A recovery adopts one record at a time, and meanwhile the other is reported as late.
    if (
      this.#lateResults().some(({ address }) => address === (written === dependent ? destroyed : dependent))
    )
      return;
    const warning = new RegExp(`^${destroyed}: these still depend on it:.* ${dependent}\\b`);
    if (this.team.warnings.some((text) => warning.test(text))) return;
    this.#violations.push(`${dependent} depends on ${destroyed}, which was destroyed, and nobody was told`);
  }
}

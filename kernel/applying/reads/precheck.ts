import type { Address } from "../../model/address.ts";
import { PravoError, throwAll } from "../../model/diagnostics.ts";
import { differences, isAlikeAt, wholePaths } from "../../model/differences.ts";
import { merge, withParts } from "../../model/merging.ts";
import { MINUTE } from "../../model/duration.ts";
import { formatPath } from "../../model/path.ts";
import { destroys, isFoundGone, type Change } from "../../model/plan/change.ts";
import { driftedAttributes } from "../../model/plan/drift-document.ts";
import { REPORTED_GONE } from "../../model/plan/reasons.ts";
import { fromPlanned } from "../../model/planned.ts";
import { objectOf, type RemoteObject, type Resource } from "../../model/record.ts";
import { mapLimited } from "../../model/schedule.ts";
import { upToSecrets } from "../../model/secrets/sensitivity.ts";
import { isWhollyKnown, valueAt, type Attributes, type Path } from "../../model/value.ts";
import { listSome } from "../../model/words.ts";
import { recordedAgainstReal } from "../../planning/drift.ts";
import { announce, MASKED } from "../../run/observers.ts";
import { broughtForward, type Bookkeeping } from "../bookkeeping.ts";
import type { ApplyContext } from "../context.ts";
import type { ObjectReader, Sighting } from "./reader.ts";

const FRESH_ENOUGH = MINUTE;

/** An object that was as its plan showed, and its record at the time, which later side effects add to. */
interface Passed {
  readonly object: Attributes;
  readonly record: Attributes;
}

/** An apply changes no object that it has not just found to be what the plan showed. */
export class Precheck {
  readonly #passed = new Map<Address, Passed>();
  readonly #unreadable = new Set<Address>();

  constructor(
    private readonly context: ApplyContext,
    private readonly books: Bookkeeping,
    private readonly reader: ObjectReader,
  ) {}

  /** Comes before the first change, so that a plan that is out of date changes nothing. */
  async requireAsPlanned(changes: readonly Change[]): Promise<void> {
    const errors: unknown[] = [];
    const findings = await mapLimited(changes, (change) =>
      this.#check(change).catch((error: unknown) => void errors.push(error)),
    );
    const lines = findings.filter((line) => line !== undefined);
    if (lines.length === 0) {
      throwAll(errors);
      return;
    }
    throw new PravoError("stale", {
      summary: "the real objects are not what the plan was made from:",
      detail: lines.map((line) => `- ${line}`).join("\n"),
      next: 'Nothing was changed. Run "pravo plan" again: it shows them as they are now.',
    });
  }

  /**
   * Comes just before a call, and gives the object to make it on. That has the values of the plan, and those
   * just read wherever a difference is no drift. It is null only if the object was to be destroyed anyway.
   */
  async confirm(change: Change, planned: Resource): Promise<RemoteObject | null> {
    const { address } = change;
    const resource = this.context.resourceAt(address) ?? planned;
    const sighting = await this.#sight(change, planned, FRESH_ENOUGH);
    // An object is destroyed under the settings that it was made with, which this read no longer had.
    if (!sighting || (sighting.isElsewhere && destroys(change)))
      return this.reader.recorded(address, planned);
    const { found } = sighting;
    if (!found && destroys(change)) return null;

    const schema = this.context.schemaOf(planned);
    const passed = this.#passed.get(address);
    const expected = passed
      ? merge(schema, passed.object, passed.record, resource.attributes)
      : (await this.reader.recorded(address, planned)).attributes;
    const finding = this.#compare(change, planned, expected, found);
    if (finding !== undefined || !found) {
      await this.#mark(address, sighting);
      throw new PravoError("stale", { address, summary: `it ${finding}`, next: 'Run "pravo plan" again.' });
    }
    const moved = wholePaths(schema, differences(schema, expected, found.attributes, []));
    return { ...objectOf(found), attributes: withParts(expected, found.attributes, moved) };
  }

  /** Its provider plans otherwise than before, so whatever the read found different matters after all. */
  async markAnyDifference(address: Address): Promise<void> {
    const sighting = this.reader.latest(address);
    if (sighting) await this.#mark(address, sighting, true);
  }

  /** How the object departs from the plan, if it does. */
  async #check(change: Change): Promise<string | undefined> {
    const { address } = change;
    const resource = this.context.resourceAt(address);
    const isBegun = this.context.homeOf(address) === address && this.books.stageOf(change) !== "planned";
    const isForGone = !isBegun && (change.action === "create" || isFoundGone(change));
    const planned = isForGone ? resource : this.#target(change, isBegun);
    // What a killed apply did to it is not recorded yet. It is, by the time of the call.
    if (!planned || (!isForGone && this.context.snapshot.owedOn(address).length > 0)) return undefined;

    const sighting = await this.#sight(change, planned, 0);
    if (!sighting) return undefined;
    const { found } = sighting;
    const { attributes } = await this.reader.recorded(address, planned);
    const finding = isForGone
      ? found && "exists, though the plan has it as gone"
      : this.#compare(change, planned, attributes, found);
    if (finding) await this.#mark(address, sighting);
    else if (found)
      this.#passed.set(address, { object: attributes, record: (resource ?? planned).attributes });
    return finding ? `${address} ${finding}` : undefined;
  }

  /** The object that is still to be updated or destroyed. */
  #target(change: Change, isBegun: boolean): Resource | null {
    if (!("prior" in change) || "next" in change || change.action === "forget") return null;
    if (!isBegun) return broughtForward(this.context, change, change.prior);
    const current = this.books.priorOf(change);
    return "after" in change && current?.hash ? null : current;
  }

  async #sight({ address }: Change, planned: Resource, age: number): Promise<Sighting | undefined> {
    if (this.context.schemaOf(planned).isRecordOnly || this.#unreadable.has(address)) return undefined;
    if (this.context.plan.options?.refresh !== "false") return this.reader.read(address, planned, age);
    // Whoever plans without reads may be working around one that fails.
    const sighting = await this.reader.tryRead(address, planned, "it is changed as recorded", age);
    if (!sighting) this.#unreadable.add(address);
    return sighting;
  }

  /** Completes a sentence about the resource. A call that was interrupted may have made the change already. */
  #compare(change: Change, planned: Resource, expected: Attributes, found: RemoteObject | null) {
    const { address } = change;
    const wasInterrupted = this.context.snapshot.wasInterrupted(address);
    if (!found) return wasInterrupted && destroys(change) ? undefined : `is ${REPORTED_GONE}`;

    const schema = this.context.schemaOf(planned);
    const goal = wasInterrupted && change.action === "update" ? fromPlanned(change.after).value : undefined;
    const isGoal = (path: Path) =>
      goal &&
      (!isWhollyKnown(valueAt(goal, path) ?? null) || isAlikeAt(schema, goal, found.attributes, path));
    const all = differences(schema, expected, found.attributes, this.context.ignoredIn(address));
    const loud = all.filter(({ quiet }) => !quiet);
    const paths = upToSecrets(
      wholePaths(schema, loud).filter((path) => !isGoal(path)),
      planned,
    );
    return paths.length > 0 ? `has changed outside pravo, in ${listSome(paths.map(formatPath))}` : undefined;
  }

  /** So that the next plan starts from what was found, whatever the refresh age. */
  async #mark(address: Address, { found, isElsewhere }: Sighting, quietToo = false): Promise<void> {
    const { context } = this;
    const { margins } = context.transaction;
    const [home, resource] = [context.homeOf(address), context.resourceAt(address)];
    if (!resource || isElsewhere || (!found && margins.markOn(home)?.found === null)) return;

    const { attributes } = await this.reader.recorded(address, resource);
    const all =
      found &&
      differences(context.schemaOf(resource), attributes, found.attributes, context.ignoredIn(address));
    if (all && !all.some(({ quiet }) => quietToo || !quiet))
      return quietToo ? undefined : margins.unmark(home);

    const { workspace } = context;
    announce(workspace, () => {
      const sides = found && { recorded: attributes, found: found.attributes };
      const differing =
        sides &&
        recordedAgainstReal(workspace.redactor, context.schemaOf(resource), resource, sides, all ?? []);
      const shown = differing ? driftedAttributes({ attributes: differing }, MASKED) : undefined;
      return { kind: "drift.found", drifted: [{ addr: address, gone: !found, attributes: shown }] };
    });
    await margins.mark(context.transaction.record(home), { found });
  }
}

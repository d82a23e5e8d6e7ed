import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostics.ts";
import { differingNames } from "../model/differences.ts";
import { merge, withParts } from "../model/merging.ts";
import { digestOf } from "../model/digest.ts";
import { isFoundGone, type Change } from "../model/plan/change.ts";
import { destroysLast, type Task } from "../model/plan/order.ts";
import { hasUnknowns } from "../model/plan/provisioning.ts";
import { fromPlanned } from "../model/planned.ts";
import {
  markedOf,
  objectOf,
  unfinished,
  withDeposed,
  type RemoteObject,
  type Resource,
} from "../model/record.ts";
import { toPlanned } from "../model/planned.ts";
import { isWhollyKnown } from "../model/value.ts";
import { requestOf, resourceOf, type Declaration } from "../planning/declaration.ts";
import { keepingSecrets } from "../planning/ignored.ts";
import { importKeyOf } from "../planning/import-key.ts";
import { outcomeOf } from "../planning/propose.ts";
import type { Proposal } from "../ports/provider.ts";
import type { Connection, PlanRequest } from "../run/providers/connection.ts";
import type { Result } from "../state/transaction.ts";
import type { Gate } from "../verdict/gate.ts";
import {
  cameOutAsPlanned,
  departed,
  expectedOf,
  keepingProtection,
  requireSameDeclaration,
  requireSameProposal,
  type Declared,
} from "./agreement.ts";
import type { Bookkeeping } from "./bookkeeping.ts";
import type { Calls, ProviderCall } from "./calls.ts";
import type { ApplyContext } from "./context.ts";
import { Deleter } from "./deleter.ts";
import type { Provisioning } from "./provisioning/provisioning.ts";
import type { Precheck } from "./reads/precheck.ts";
import type { ObjectReader } from "./reads/reader.ts";
import { askedBy } from "./repeats.ts";

/** Carries out one task: evaluate, plan again, compare, record the intent, call, record. */
export class Executor {
  readonly #deleter: Deleter;

  constructor(
    private readonly context: ApplyContext,
    private readonly gate: Gate,
    private readonly calls: Calls,
    private readonly books: Bookkeeping,
    private readonly reader: ObjectReader,
    private readonly precheck: Precheck,
    private readonly provisioning: Provisioning,
  ) {
    this.#deleter = new Deleter(context, books, calls, precheck, provisioning);
  }

  async run({ change, phase }: Task): Promise<void> {
    await this.gate.revisit(change.address);
    if (change.from !== undefined) await this.books.move(change, change.from);
    if (phase === "destroy") await this.#destroy(change);
    else if (change.action === "read") await this.#read(change);
    else if (change.action === "forget") await this.books.forget(change.address);
    else if (change.action === "import")
      await this.books.adopt(change.address, change.next, this.#imported(change));
    else if ("after" in change) await this.#build(change);
    else if (change.action === "retire" && this.books.stageOf(change) !== "planned") return;
    else if ("next" in change && change.action !== "move") await this.books.catchUp(change, change.next);
  }

  async #read(change: Declared): Promise<void> {
    const declaration = this.#declare(change);
    await this.#admit(change, declaration);
    // The checks read it, once all else is done.
    if (declaration.isAdvisory) return;
    await this.calls.announce(change.address, "read", async () => {
      await this.#connect(declaration);
      await this.context.read(declaration);
      return null;
    });
  }

  async #destroy(change: Change): Promise<void> {
    if (destroysLast(change) || isFoundGone(change)) return this.#deleter.retire(change);
    if (!this.books.priorOf(change)) return;
    if ("after" in change) await this.#rehearse(change);
    await this.#deleter.retire(change);
    const doomed = this.books.priorOf(change);
    if (doomed) await this.#deleter.destroy(change, doomed, this.#imported(change));
  }

  /** Finds out before the old object is gone whether the new one will be what was shown. */
  async #rehearse(change: Declared): Promise<void> {
    const declaration = this.#declare(change);
    if (change.provisioners) await this.provisioning.rehearse(change);
    if (
      change.provisional ||
      !isWhollyKnown(declaration.config.value) ||
      !isWhollyKnown(declaration.settings.value)
    )
      return;
    const connection = await this.#connect(declaration);
    requireSameProposal(
      change,
      fromPlanned(change.after).value,
      await connection.plan(requestOf(declaration, null)),
    );
  }

  async #build(change: Declared): Promise<void> {
    const { address, action, type } = change;
    const current = this.books.priorOf(change);
    if (current && this.books.stageOf(change) === "built") {
      this.context.evaluation.supply(address, markedOf(current));
      return;
    }
    // A create finds a tainted object if an earlier run of this plan left it half made.
    const isInTheWay = action === "replace" || (action === "create" && current?.tainted);
    const displaced = current && isInTheWay && destroysLast(change) ? [withDeposed(current)] : [];
    if (isInTheWay && !destroysLast(change)) await this.#destroy(change);

    const declaration = keepingSecrets(this.#declare(change), action === "update" ? current : null);
    const connection = await this.#connect(declaration);
    const config = declaration.config.value;
    if (change.config.unknown.length > 0 || change.provisional) await connection.validate("resource", config);

    const prior = action === "update" && current ? await this.precheck.confirm(change, current) : null;
    const request = requestOf(declaration, prior);
    const proposal = await connection.plan(request);
    try {
      requireSameProposal(change, expectedOf(change, declaration.schema, prior), proposal);
    } catch (error) {
      await this.precheck.markAnyDifference(address);
      throw error;
    }
    if (change.provisioners) await this.provisioning.rehearse(change);
    await this.#admit(change, declaration, proposal);

    const operation = prior ? "update" : "create";
    const before = this.context.snapshot.resources.get(address) ?? ("prior" in change ? change.prior : null);
    const withoutDrift = await this.#leavingOutDrift(change, prior);
    let real: Resource | undefined;
    const resultOf = (object: RemoteObject | null, failed: boolean): Result => {
      const summary = "its provider reported success, but returned no object";
      if (!object) throw new PravoError("failed", connection.place({ summary }));
      real = resourceOf(declaration, object, before);
      this.reader.saw(address, objectOf(real));
      const kept = withoutDrift(real);
      const made = withDeposed(kept ? resourceOf(declaration, kept, before) : real, [
        ...this.books.deposedAt(address),
        ...displaced,
      ]);
      const settled = cameOutAsPlanned(declaration.schema, proposal, object)
        ? made
        : { ...made, unsettled: true as const };
      return {
        resource: failed ? unfinished({ ...made, tainted: prior ? undefined : true }) : settled,
        drifted: kept && objectOf(real),
        outcome: failed ? `${operation} failed` : OUTCOMES[action === "replace" ? action : operation],
        imported: this.#imported(change),
      };
    };
    const asked =
      prior || declaration.schema.isRepeatable ? undefined : askedBy(toPlanned(declaration.shown));
    const intent = { action: action === "replace" ? action : operation, type, asked } as const;
    const call: ProviderCall = { operation, intent, connection, request, proposal, resultOf };
    const resource = await this.calls.make(change, this.provisioning.afterCreate(change, declaration, call));
    if (!resource || !real) return;
    this.context.evaluation.supply(address, markedOf(real));
    if (resource.unsettled) await this.#settle(address, connection, { ...request, prior: objectOf(real) });
  }

  /** Gives a function from what an update returns to what its record is to hold, if a drift stays out of that. */
  async #leavingOutDrift(change: Declared, prior: RemoteObject | null) {
    const resource = this.context.resourceAt(change.address);
    if (change.action !== "update" || !change.lingering || !prior || !resource) return () => undefined;
    const schema = this.context.schemaOf(resource);
    const recorded = await this.reader.recorded(change.address, resource);
    const undrifted = withParts(prior.attributes, recorded.attributes, change.lingering);
    return (result: RemoteObject): RemoteObject | undefined => {
      const attributes = merge(schema, undrifted, prior.attributes, result.attributes);
      return differingNames(schema, attributes, result.attributes).length > 0
        ? { ...objectOf(result), attributes }
        : undefined;
    };
  }

  /** A result may differ from its plan only in spelling. If its provider says so, later plans can skip it. */
  async #settle(address: Address, connection: Connection, request: PlanRequest): Promise<void> {
    // Where it fails to, the next plan asks again and reports why.
    const again = await connection.plan(request).catch(() => undefined);
    if (again?.action === "none") await this.context.transaction.noteSettled(address);
  }

  /** The plan may hold the id only masked. */
  #imported({ address, import: shown }: Change): string | undefined {
    if (shown === undefined) return undefined;
    const { evaluation, workspace } = this.context;
    return digestOf(importKeyOf(address, evaluation.evaluate(address), workspace.language.spell)?.text);
  }

  /** What the plan could not show is judged now that it is known. */
  async #admit(change: Declared, declaration: Declaration, proposal?: Proposal): Promise<void> {
    if (change.config.unknown.length + change.after.unknown.length === 0) return;
    // A step that is still unknown is judged just before it runs.
    const provisioners = change.provisioners?.filter((step) => !hasUnknowns(step));
    await this.gate.admitOutcome(change.address, () => ({
      ...change,
      provisioners,
      ...outcomeOf(declaration, proposal?.after ?? undefined),
    }));
  }

  #declare(change: Declared): Declaration {
    const node = this.context.nodes.get(change.address);
    if (!node || !("type" in node)) throw departed(change.address, "the spec no longer declares it");
    const declaration = this.context.declarer.declare(node);
    requireSameDeclaration(change, declaration);
    const { snapshot, workspace } = this.context;
    return keepingProtection(declaration, change, snapshot.resources.get(change.address), workspace);
  }

  async #connect(declaration: Declaration): Promise<Connection> {
    const connection = await this.context.connect(declaration);
    if (connection) return connection;
    throw departed(
      declaration.node.address,
      "an input of it is still unknown, though all that it reads is applied",
    );
  }
}

const OUTCOMES = { create: "created", update: "updated", replace: "replaced" };

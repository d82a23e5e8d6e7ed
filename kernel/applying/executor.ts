import type { Address } from "../model/address.ts";
import { forgets, type Change, type OutputChange } from "../model/change.ts";
import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { fromPlanned } from "../model/planned.ts";
import { markedOf, withDeposed } from "../model/record.ts";
import { isWhollyKnown } from "../model/value.ts";
import { Declarer, markReply, outputOf, resourceOf, type Declaration } from "../planning/declaration.ts";
import { takeGraph } from "../planning/handover.ts";
import { keepingSecrets } from "../planning/ignored.ts";
import { outcomeOf } from "../planning/propose.ts";

import type { Gate } from "../plans/gate.ts";
import type { Plan } from "../plans/plan.ts";
import type { Proposal, ProviderPackage, RemoteObject } from "../ports/provider.ts";
import type { Evaluation, Spec, SpecNode } from "../ports/spec.ts";
import type { Connection } from "../providers/connection.ts";
import { Connections } from "../providers/connections.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Result, Transaction } from "../state/transaction.ts";
import type { Workspace } from "../workspace.ts";
import { departed, requireSameDeclaration, requireSameProposal, type Declared } from "./agreement.ts";
import { Bookkeeping } from "./bookkeeping.ts";
import { Calls } from "./calls.ts";
import { Demolition } from "./demolition.ts";
import { destroysLast, type Operation } from "./order.ts";

/** Carries out the operations of one plan: evaluate, plan again, compare, record the intent, call, record. */
export class Executor {
  readonly #evaluation: Evaluation;
  readonly #nodes: ReadonlyMap<Address, SpecNode>;
  readonly #connections: Connections;
  readonly #declarer: Declarer;
  /** The state under the claim, with each resource at the address that the spec gives it. */
  readonly #snapshot: Snapshot;
  readonly #calls: Calls;
  readonly #books: Bookkeeping;
  readonly #demolition: Demolition;

  constructor(
    private readonly workspace: Workspace,
    private readonly transaction: Transaction,
    private readonly gate: Gate,
    plan: Plan,
    pending: readonly Change[],
    spec: Spec,
    packages: readonly ProviderPackage[],
  ) {
    const begin = () => spec.begin(packages);
    const planned = takeGraph(plan, spec);
    const evaluation = (this.#evaluation = planned?.evaluation ?? begin());
    const moves = pending.flatMap(({ address, from }) =>
      from !== undefined && transaction.snapshot.resources.has(from) ? [[address, from] as const] : [],
    );
    this.#snapshot = transaction.snapshot.after(new Map(moves));
    for (const [address, resource] of this.#snapshot.resources)
      evaluation.supply(address, markedOf(resource));
    for (const [address, value] of Object.entries(plan.data)) {
      workspace.redactor.learn(value);
      evaluation.supply(address as Address, value);
    }
    for (const change of pending) {
      if ("after" in change) evaluation.supply(change.address, fromPlanned(change.after));
      else if ("next" in change && change.next) evaluation.supply(change.address, markedOf(change.next));
    }

    this.#nodes = planned?.nodes ?? new Map(evaluation.discover().nodes.map((node) => [node.address, node]));
    this.#connections = new Connections(workspace, packages, this.#snapshot, begin, {
      locate: (address, path) => evaluation.locate(address, path),
      warn: (warning) => workspace.warn(warning),
    });
    this.#declarer = new Declarer(
      this.#nodes,
      (address) => evaluation.evaluate(address),
      this.#connections,
      workspace.redactor,
    );
    this.#calls = new Calls(workspace, transaction, plan);
    this.#books = new Bookkeeping(transaction, plan, this.#calls);
    this.#demolition = new Demolition(
      transaction,
      this.#books,
      this.#calls,
      this.#connections,
      (provider) => {
        const node = this.#nodes.get(provider.address);
        return node?.kind === "provider" && node.source === provider.source
          ? this.#declarer.settingsOf(node)
          : undefined;
      },
    );
  }

  async run({ change, phase }: Operation): Promise<void> {
    if (change.from !== undefined) await this.#books.move(change, change.from);
    if (phase === "destroy") await this.#destroy(change);
    else if (change.action === "read") await this.#read(change);
    else if (change.action === "import")
      await this.#books.adopt(change.address, change.next, this.#imported(change));
    else if ("after" in change) await this.#build(change);
    else if (change.action === "record") await this.#books.catchUp(change.address, change.next);
    else if (change.action === "retire" && !this.#books.isBegun(change))
      await this.#books.catchUp(change.address, change.next);
  }

  async writeOutput({ address, after }: OutputChange): Promise<void> {
    const output = after && outputOf(this.#evaluation.evaluate(address));
    if (output && !isWhollyKnown(output.value)) return;
    const recorded = this.transaction.snapshot.outputs.get(address) ?? null;
    if (digestOf(output) !== digestOf(recorded)) await this.transaction.writeOutput(address, output);
  }

  async #read(change: Declared): Promise<void> {
    const declaration = this.#declare(change);
    await this.#admit(change, declaration);
    await this.#calls.announce(change.address, "read", async () => {
      const found = await (await this.#connect(declaration)).query(declaration.config.value);
      const value = markReply(declaration, found.value, found.sensitive);
      this.workspace.redactor.learn(value);
      this.#evaluation.supply(change.address, value);
      return null;
    });
  }

  async #destroy(change: Change): Promise<void> {
    if (destroysLast(change) || forgets(change)) return this.#demolition.retire(change);
    if (!this.#books.priorOf(change)) return;
    if ("after" in change) await this.#rehearse(change);
    await this.#demolition.retire(change);
    const doomed = this.#books.priorOf(change);
    if (doomed) await this.#demolition.destroy(change, doomed, this.#imported(change));
  }

  /** Finds out before the old object is gone whether the new one will be what was shown. */
  async #rehearse(change: Declared): Promise<void> {
    const declaration = this.#declare(change);
    if (
      change.provisional ||
      !isWhollyKnown(declaration.config.value) ||
      !isWhollyKnown(declaration.settings.value)
    )
      return;
    const connection = await this.#connect(declaration);
    requireSameProposal(
      change,
      await connection.plan({ prior: null, config: declaration.config.value, ignoreChanges: [] }),
    );
  }

  async #build(change: Declared): Promise<void> {
    const { address, action, type } = change;
    const current = this.#books.priorOf(change);
    // An earlier run of this plan got this far, and has only deposed objects left to destroy.
    if (current?.hash && this.#books.isBegun(change)) {
      this.#evaluation.supply(address, markedOf(current));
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

    const prior = action === "update" && current ? await connection.upgrade(current) : null;
    const request = { prior, config, ignoreChanges: declaration.lifecycle.ignoreChanges ?? [] };
    const proposal = await connection.plan(request);
    requireSameProposal(change, proposal);
    await this.#admit(change, declaration, proposal);

    const operation = prior ? "update" : "create";
    const before = this.#snapshot.resources.get(address) ?? ("prior" in change ? change.prior : null);
    const resultOf = (object: RemoteObject | null, failed: boolean): Result => {
      const summary = "its provider reported success, but returned no object";
      if (!object) throw new PravoError("failed", connection.place({ summary }));
      const made = withDeposed(resourceOf(declaration, object, before), [
        ...this.#books.deposedAt(address),
        ...displaced,
      ]);
      return {
        resource: failed ? { ...made, hash: null, tainted: prior ? undefined : true } : made,
        outcome: failed ? `${operation} failed` : OUTCOMES[action === "replace" ? action : operation],
        imported: this.#imported(change),
      };
    };
    const intent = { action: action === "replace" ? action : operation, type } as const;
    const resource = await this.#calls.make(change, {
      operation,
      intent,
      connection,
      request,
      proposal,
      resultOf,
    });
    if (resource) this.#evaluation.supply(address, markedOf(resource));
  }

  /** The plan may hold the id only masked. */
  #imported({ address, import: shown }: Change): string | undefined {
    return shown === undefined ? undefined : digestOf(this.#evaluation.evaluate(address).import);
  }

  /** What the plan could not show is judged now that it is known. */
  async #admit(change: Declared, declaration: Declaration, proposal?: Proposal): Promise<void> {
    if (change.config.unknown.length + change.after.unknown.length === 0) return;
    await this.gate.admit(() => ({ ...change, ...outcomeOf(declaration, proposal?.after ?? undefined) }));
  }

  #declare(change: Declared): Declaration {
    const node = this.#nodes.get(change.address);
    if (!node || !("type" in node)) throw departed(change.address, "the spec no longer declares it");
    const declaration = this.#declarer.declare(node);
    requireSameDeclaration(change, declaration);
    return declaration;
  }

  async #connect({ node, config, settings }: Declaration): Promise<Connection> {
    const isKnown = isWhollyKnown(config.value) && isWhollyKnown(settings.value);
    const connection = isKnown ? await this.#connections.to(node, settings) : undefined;
    if (connection) return connection;
    throw departed(node.address, "an input of it is still unknown, though all that it reads is applied");
  }
}

const OUTCOMES = { create: "created", update: "updated", replace: "replaced" };

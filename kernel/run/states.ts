import type { Address } from "../model/address.ts";
import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import type { Redactor } from "../model/secrets/redactor.ts";
import type { Output } from "../model/record.ts";
import type { Language } from "../ports/language.ts";
import type { Plugin, PluginHost } from "../ports/plugin.ts";
import type { Reopen } from "../ports/rules.ts";
import type { Runtime } from "../ports/runtime.ts";
import type { Seal, SealContext } from "../ports/sealer.ts";
import type { Settings, Spec } from "../ports/spec.ts";
import type { StateAccess, Store } from "../ports/store.ts";
import type { CustodianNeeds } from "../state/custodian.ts";
import { retirementOf } from "../state/rulebook.ts";
import { State } from "../state/state.ts";
import type { KeptShards } from "../state/stored-index.ts";

/** The backend for copies of a state, and for results that its own store would not take. */
const FOLDER_BACKEND = "local";
const RESCUE_FOLDER = "pravo.rescue";

type Place = Settings["state"];

interface Needs {
  readonly host: Pick<PluginHost, "stores" | "sealer"> & {
    readonly runtime: Runtime;
    readonly plugins: readonly Plugin[];
  };
  readonly root: string;
  readonly redactor: Redactor;
  readonly language: Pick<Language, "spell" | "projectOf">;
  readonly warn: (warning: Diagnostic) => void;
  readonly keptShards?: KeptShards;
}

/** Opens the states of one command, through the sealer, and closes their stores. */
export class States {
  readonly #stores: Store[] = [];
  #own: Promise<State> | undefined;
  #isEnrolling = false;
  #isReopening = false;

  constructor(private readonly needs: Needs) {}

  /** The first call says where the root's own state is. */
  own(spec: () => Promise<Spec>, custody?: CustodianNeeds): Promise<State> {
    return (this.#own ??= spec().then((opened) => this.#openOwn(opened, custody)));
  }

  /** Comes before `own`, in a command that may use a state which the root's trust does not name yet. */
  enrol(): void {
    this.#isEnrolling = true;
  }

  /** Comes before `own`, in the command that reopens a retired state. */
  reopen(): void {
    this.#isReopening = true;
  }

  /** What the sealer is told of the root's own state. */
  ownContext(place: Place): SealContext {
    return this.#contextOf(place, "own");
  }

  /** The next `own` opens the state again, and reads it afresh. */
  forgetOwn(): void {
    this.#own = undefined;
  }

  /** The outputs of another root's state, which is only read. Undefined if there is no state in that place. */
  async outputsOf(place: Place): Promise<ReadonlyMap<Address, Output> | undefined> {
    const state = await this.#openOther(place);
    const { lineage, outputs } = await state.snapshot();
    // Its outputs no longer follow the real objects, and whatever was built on them would not either.
    const { retired } = await state.rulebook.home.read("known");
    if (retired) {
      throw new PravoError("failed", {
        summary: retirementOf(state.store.location, retired),
        next: "Read that root's outputs from its state's new place.",
      });
    }
    if (lineage === null) return undefined;
    return new Map([...outputs].map(([name, output]) => [name, this.needs.redactor.markEchoes(output)]));
  }

  /** Another root's state, for a plugin that keeps something there. */
  async accessTo(place: Place): Promise<StateAccess> {
    return (await this.#openOther(place)).access;
  }

  /** A folder, relative to the root. If it is sealed, it stays so. */
  async inFolder(path: string): Promise<State> {
    const { host, redactor } = this.needs;
    const store = await this.#openStore({ backend: FOLDER_BACKEND, path });
    return new State(store, undefined, host.runtime, redactor);
  }

  /** What `inFolder` gave, opened with the caller's identity if it is sealed. */
  unsealed({ store }: State): Promise<State> {
    return this.#stateOn(store, this.#contextOf({}, "copy"));
  }

  /** Comes before `own`, which refuses a store that lacks the members that the root pins. */
  async restoreMembers(copy: Seal, { state: place }: Settings, reopen: Reopen): Promise<void> {
    const store = await this.#openStore(place);
    await this.needs.host.sealer.get().restore(store, this.ownContext(place), copy, reopen);
  }

  async close(): Promise<void> {
    const own = await this.#own?.catch(() => undefined);
    await own?.close();
    for (const store of this.#stores.splice(0)) await store.close?.();
  }

  async #openOther(place: Place): Promise<State> {
    const { language, root } = this.needs;
    const context = { ...this.#contextOf(place, "other"), project: await language.projectOf?.(root) };
    return this.#stateOn(await this.#openStore(place), context);
  }

  async #openOwn(spec: Spec, custody?: CustodianNeeds): Promise<State> {
    const [{ state: place, crypto }, isReadInParts] = [spec.settings(), spec.divide !== undefined];
    const store = await this.#openStore(place);
    const rescue = this.needs.host.stores.find(FOLDER_BACKEND) && (await this.inFolder(RESCUE_FOLDER));
    return this.#stateOn(store, { ...this.ownContext(place), crypto }, rescue?.store, custody, isReadInParts);
  }

  async #stateOn(
    store: Store,
    context: SealContext,
    rescue?: Store,
    custody?: CustodianNeeds,
    isReadInParts = false,
  ): Promise<State> {
    const { host, redactor } = this.needs;
    const seal = await host.sealer.find()?.open(store, context);
    const state = new State(
      seal?.store ?? store,
      rescue,
      host.runtime,
      redactor,
      seal,
      custody,
      isReadInParts,
      context.relation === "own" ? this.needs.keptShards : undefined,
    );
    // Another root's plugins are that root's business.
    if (context.relation === "other") state.rulebook.bind({ hasPlugin: () => true, warn: () => undefined });
    if (context.relation === "own")
      state.rulebook.bind({
        hasPlugin: (name) => host.plugins.some((it) => it.name === name),
        warn: context.warn,
      });
    // Sealing and restoring put no record there that was not pravo's already.
    if (context.isEnrolling) state.custodian?.standAside();
    return state;
  }

  #contextOf(settings: SealContext["settings"], relation: SealContext["relation"]): SealContext {
    const { root, warn } = this.needs;
    return { root, settings, relation, isEnrolling: this.#isEnrolling, isReopening: this.#isReopening, warn };
  }

  async #openStore(place: Place): Promise<Store> {
    const { host, root, language } = this.needs;
    const backend = host.stores.find(place.backend);
    if (!backend) {
      throw new PravoError("failed", {
        summary: `no plugin provides the state backend "${place.backend}"`,
        next: `Install its plugin with "pravo plugins install", or set ${language.spell("backend")} to one of: ${host.stores.names().join(", ")}.`,
      });
    }
    const store = await backend.open(place, { root });
    this.#stores.push(store);
    return store;
  }
}

import { PravoError } from "../model/diagnostics.ts";
import type { Seal, SealContext } from "../ports/sealer.ts";
import type { Settings } from "../ports/spec.ts";
import type { Store } from "../ports/store.ts";
import { State } from "../state/state.ts";
import type { Workspace } from "./workspace.ts";

/** The backend for copies of a state, and for results that its own store would not take. */
const FOLDER_BACKEND = "local";
const RESCUE_FOLDER = "pravo.rescue";

/** Opens the states of one command, through the sealer, and closes their stores. */
export class States {
  readonly #stores: Store[] = [];
  #own: Promise<State> | undefined;
  #isEnrolling = false;

  constructor(private readonly workspace: Workspace) {}

  own(): Promise<State> {
    return (this.#own ??= this.#openOwn());
  }

  /** Comes before `own`, in a command that may use a state which the root's trust does not name yet. */
  enrol(): void {
    this.#isEnrolling = true;
  }

  async allowUnsealed(): Promise<void> {
    const [{ store }, settings] = [await this.own(), await this.workspace.settings()];
    this.workspace.host.sealer.get().allowUnsealed(store, this.#contextOf(settings.state, "own"));
  }

  /** Forgets all that was read of the root's own state. */
  reopen(): Promise<State> {
    this.#own = undefined;
    return this.own();
  }

  /** Another root's. */
  async other(settings: Settings["state"]): Promise<State> {
    return this.#stateOn(await this.#openStore(settings), this.#contextOf(settings, "other"));
  }

  /** A folder, relative to the root. If it is sealed, it stays so. */
  async inFolder(path: string): Promise<State> {
    const { host, redactor } = this.workspace;
    const store = await this.#openStore({ backend: FOLDER_BACKEND, path });
    return new State(store, undefined, host.runtime, redactor);
  }

  /** What `inFolder` gave, opened with the caller's identity if it is sealed. */
  unsealed({ store }: State): Promise<State> {
    return this.#stateOn(store, this.#contextOf({}, "copy"));
  }

  /** From now on `own` gives the state as sealed. */
  async beginSealing(): Promise<void> {
    const [state, settings] = [await this.own(), await this.workspace.settings()];
    const wanted = { lineage: await state.prepareToWrite(), suite: settings.crypto };
    await this.workspace.host.sealer
      .get()
      .create(state.store, this.#contextOf(settings.state, "own"), wanted);
    await this.reopen();
  }

  /** Comes before `own`, which refuses a store that lacks the members that the root pins. */
  async restoreMembers(copy: Seal): Promise<void> {
    const { state } = await this.workspace.settings();
    const store = await this.#openStore(state);
    await this.workspace.host.sealer.get().restore(store, this.#contextOf(state, "own"), copy);
  }

  async close(): Promise<void> {
    const own = await this.#own?.catch(() => undefined);
    await own?.close();
    for (const store of this.#stores.splice(0)) await store.close?.();
  }

  async #openOwn(): Promise<State> {
    const { state: settings } = await this.workspace.settings();
    const store = await this.#openStore(settings);
    const rescue = this.workspace.host.stores.find(FOLDER_BACKEND) && (await this.inFolder(RESCUE_FOLDER));
    return this.#stateOn(store, this.#contextOf(settings, "own"), rescue?.store);
  }

  async #stateOn(store: Store, context: SealContext, rescue?: Store): Promise<State> {
    const { host, redactor } = this.workspace;
    const seal = await host.sealer.find()?.open(store, context);
    return new State(seal?.store ?? store, rescue, host.runtime, redactor, seal);
  }

  #contextOf(settings: SealContext["settings"], relation: SealContext["relation"]): SealContext {
    const { workspace } = this;
    return {
      root: workspace.options.root,
      settings,
      relation,
      isEnrolling: this.#isEnrolling,
      warn: (warning) => workspace.warn(warning),
    };
  }

  async #openStore(settings: Settings["state"]): Promise<Store> {
    const { host, options } = this.workspace;
    const backend = host.stores.find(settings.backend);
    if (!backend) {
      throw new PravoError("failed", {
        summary: `no plugin provides the state backend "${settings.backend}"`,
        next: `Install its plugin with "pravo plugins install", or set $settings.state.backend to one of: ${host.stores.names().join(", ")}.`,
      });
    }
    const store = await backend.open(settings, { root: options.root });
    this.#stores.push(store);
    return store;
  }
}

import type { PluginHost, Reopen, Rules, Seal, SealContext, Sealer, Store } from "../../kernel/index.ts";
import type { Caller } from "./caller.ts";
import { CHAIN, Expectations } from "./expectations.ts";
import type { IdentitySource } from "./identity/index.ts";

/** Seals states to their members' keys. For an unsealed one it costs one read, and loads no more. */
export class MemberSealer implements Sealer {
  #caller: Caller | undefined;

  constructor(
    private readonly source: IdentitySource,
    private readonly host: Pick<PluginHost, "crypto" | "keyHolders" | "adminDocuments">,
  ) {}

  async open(store: Store, context: SealContext): Promise<Seal | undefined> {
    // What is expected is read first, so that another run's progress cannot pass for a rollback.
    const expected = this.#expectedOf(store, context);
    const found = await store.get(CHAIN);
    if (!found) {
      expected.requireNone();
      expected.requireNamed("is not sealed");
      expected.warnOfSetting(undefined, this.host.crypto.names());
      return undefined;
    }
    expected.requireNamed("is sealed");
    const { openSeal, caller } = await this.#load();
    const seal = await openSeal(store, found, expected, caller, this.host.adminDocuments.names());
    // A command that may change the suite warns when it has ended.
    if (!context.isEnrolling) seal.warnOfSetting();
    return seal;
  }

  /** Begins the sealing of a state, with the caller as its admin. */
  async create(
    store: Store,
    context: SealContext,
    state: { lineage: string; suite?: string; rules?: Rules },
  ): Promise<void> {
    const { createSeal, caller } = await this.#load();
    await createSeal(
      store,
      this.#expectedOf(store, context),
      caller,
      this.host.adminDocuments.names(),
      state,
    );
  }

  /** Notes in the root that this state is meant to be unsealed. */
  allowUnsealed(store: Store, context: SealContext): void {
    this.#expectedOf(store, context).allowUnsealed();
  }

  async restore(store: Store, context: SealContext, copy: Seal, reopen?: Reopen): Promise<void> {
    const { restoreSeal, caller } = await this.#load();
    await restoreSeal(store, this.#expectedOf(store, context), caller, copy, reopen);
  }

  async decrypt(encrypted: string, name: string): Promise<string> {
    const { decryptFile } = await import("./files.ts");
    return decryptFile(encrypted, name, (await this.#load()).caller);
  }

  #expectedOf({ location }: Store, context: SealContext): Expectations {
    return new Expectations(location, context, this.source.configDir);
  }

  async #load() {
    const [opening, { Caller }] = await Promise.all([import("./opening.ts"), import("./caller.ts")]);
    const [{ configDir, env }, { crypto, keyHolders }] = [this.source, this.host];
    return { ...opening, caller: (this.#caller ??= new Caller({ configDir, env, keyHolders }, crypto)) };
  }
}

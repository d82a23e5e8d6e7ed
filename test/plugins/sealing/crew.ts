import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import * as pravo from "../../../kernel/host.ts";
import type { SealContext } from "../../../kernel/ports/sealer.ts";
import type { Role } from "../../../kernel/ports/trust.ts";
import { naclCrypto } from "../../../plugins/crypto-nacl/index.ts";
import { nacl } from "../../../plugins/crypto-nacl/suite.ts";
import { Chain } from "../../../plugins/sealing/chain.ts";
import { addMember, removeMember, sealState } from "../../../plugins/sealing/commands/members.ts";
import { Envelope } from "../../../plugins/sealing/envelope.ts";
import { createIdentity, requireIdentity } from "../../../plugins/sealing/identity/index.ts";
import { Keyring } from "../../../plugins/sealing/keyring.ts";
import { decodeChainFile } from "../../../plugins/sealing/link.ts";
import { MemberSealer } from "../../../plugins/sealing/member-sealer.ts";
import { Suite } from "../../../plugins/sealing/suite.ts";
import { output, thing, type Blueprint } from "../../kernel/rig/blueprint.ts";
import { SECOND, Team, type Run } from "../../kernel/rig/team.ts";

export const SECRET = "correct-horse-battery";
export const NET = "resources/net.json";
export const WEB = "resources/web.json";
export const POLICIES = "plugins/policy-sandbox/policies.json";
export const log = (sequence: number) => `log/${String(sequence).padStart(10, "0")}.json`;

/** With 16 spare resources, the state has an index. */
export const specOf = (size: number, spare = 0): Blueprint => ({
  net: thing({ size, secret: SECRET }),
  web: thing({ links: ["@net.id"] }),
  tag: output("@net.etag"),
  ...Object.fromEntries(Array.from({ length: spare }, (_, i) => [`spare${i}`, thing()])),
});

/** A team whose people have identities and memories of their own, and share one `pravo.trust`. */
export class Crew extends Team {
  readonly home = mkdtempSync(join(tmpdir(), "pravo-crew-"));
  readonly root = join(this.home, "root");
  declaresPolicies = true;

  constructor(spec: Blueprint) {
    super(spec);
    mkdirSync(this.root);
    onTestFinished(() => rmSync(this.home, { recursive: true }));
    this.plugins.push(naclCrypto, { name: "sealing", apiVersion: 1, apply: (host) => this.#seal(host) });
  }

  static async unsealed(spec = specOf(1)): Promise<Crew> {
    const crew = new Crew(spec);
    const suites = [{ name: "nacl", load: async () => nacl }];
    for (const name of ["alice", "bob", "carol", "mallory"])
      await createIdentity(crew.#sourceOf(name), { name, suites, isLocked: false });
    return crew;
  }

  /** Alice is the admin, bob a writer, carol a reader, and mallory a stranger. */
  static async sealed(spec = specOf(1)): Promise<Crew> {
    const crew = await Crew.unsealed(spec);
    await crew.run(sealState);
    await crew.add("bob", "writer");
    await crew.add("carol", "reader");
    await crew.apply({ actor: "bob" });
    return crew;
  }

  async suiteOf(name: string): Promise<Suite> {
    const identity = await requireIdentity(this.#sourceOf(name), "failed");
    return new Suite("nacl", nacl, await identity.keyPair("nacl", nacl));
  }

  async add(name: string, role: Role, run?: Run & { groups?: string[] }) {
    const { me: key } = await this.suiteOf(name);
    return this.waiting(
      this.run((workspace) => addMember(workspace, { name, key, role, groups: run?.groups }), run),
    );
  }

  remove(name: string, run?: Run) {
    return this.waiting(this.run((workspace) => removeMember(workspace, name), run));
  }

  /** Lets time pass for as long as `work` takes. */
  async waiting<T>(work: Promise<T>): Promise<T> {
    const timer = setInterval(() => this.clock.untilNextWake <= 2 * SECOND && this.clock.jump(SECOND), 1);
    return work.finally(() => clearInterval(timer));
  }

  /** Everybody is now like a fresh checkout, which has only `pravo.trust` to go by. */
  forgetAll(): void {
    for (const name of ["alice", "bob", "carol"])
      rmSync(join(this.home, name, "seen"), { recursive: true, force: true });
  }

  bytes(key: string): Buffer {
    return Buffer.from(this.store.objects.get(key).body);
  }

  async plant(key: string, body: Uint8Array): Promise<void> {
    await this.store.put(key, body, this.store.objects.get(key)?.version ?? "absent");
  }

  /** Gives a function that puts the store back as it is now, versions and all. */
  backUp(): () => void {
    const objects = new Map(this.store.objects);
    return () => {
      this.store.objects.clear();
      for (const [key, object] of objects) this.store.objects.set(key, object);
    };
  }

  async plaintext(key: string, run?: Run): Promise<string> {
    const found = await this.run(async (workspace) => (await workspace.state()).store.get(key), run);
    return new TextDecoder().decode(found?.body);
  }

  /** What a member holds now, and could go on using with a client that checks nothing. */
  async keysOf(name: string) {
    const suite = await this.suiteOf(name);
    const chain = new Chain(decodeChainFile(this.bytes("seal.json")), suite);
    const keyring = new Keyring(chain.epochs, suite);
    const forge = (key: string, text: string, signer = suite) =>
      this.plant(key, keyring.encrypt(Envelope.sign(key, Buffer.from(text), chain, signer)));
    return { suite, chain, keyring, forge };
  }

  /** The rig's root is named after the actor, and is no real folder. */
  #seal(host: pravo.PluginHost): void {
    const sealerOf = ({ root }: SealContext) => new MemberSealer(this.#sourceOf(root.slice(1)), host);
    const real = (context: SealContext) => ({ ...context, root: this.root });
    if (this.declaresPolicies)
      host.adminDocuments.register({ plugin: "policy-sandbox", key: "policies.json" });
    host.sealer.register(
      Object.assign(new MemberSealer(this.#sourceOf("nobody"), host), {
        open: (store, context) => sealerOf(context).open(store, real(context)),
        create: (store, context, state) => sealerOf(context).create(store, real(context), state),
        allowUnsealed: (store, context) => sealerOf(context).allowUnsealed(store, real(context)),
        restore: (store, context, ...rest) => sealerOf(context).restore(store, real(context), ...rest),
        decrypt: () => Promise.reject(new Error("the rig has no plan files")),
      }),
    );
  }

  #sourceOf(name: string) {
    return { configDir: join(this.home, name), env: {} };
  }
}

export function refused(work: Promise<unknown>, failure: pravo.Failure, text: string) {
  return expect(work).rejects.toMatchObject({ failure, message: expect.stringContaining(text) });
}

/** What `state verify` reports, whether it finds that or cannot even open the state. */
export function findings(crew: Crew, run?: Run): Promise<string> {
  return crew.problems(run).then(
    (problems) => problems.join("\n"),
    (error) => (error.failure === "bad-state" ? error.message : Promise.reject(error)),
  );
}

/** Replaces the pushed policies, as `policy push` does. */
export function pushPolicies(crew: Crew, text: string, run?: Run) {
  return crew.run(async (workspace) => {
    const { store } = await workspace.state();
    await store.put(POLICIES, Buffer.from(text), (await store.get(POLICIES))?.version ?? "absent");
  }, run);
}

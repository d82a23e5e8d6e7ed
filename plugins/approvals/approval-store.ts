import {
  decode,
  FORMAT,
  FormatError,
  is,
  optional,
  PravoError,
  sha256,
  shaped,
  unlessOvertaken,
} from "../../kernel/index.ts";
import type { Approval, Listed, Shape, Store } from "../../kernel/index.ts";

const APPROVAL: Shape<Approval> = {
  key: is.string,
  signature: is.string,
  dated: optional(shaped<Approval["dated"] & object>({ time: is.time, signature: is.string })),
  after: optional(
    shaped<Approval["after"] & object>({
      appointment: is.string,
      withdrawal: is.integer,
      signature: is.string,
    }),
  ),
};

/** One object for each plan and approver, so that approvers never write over one another. */
const keyOf = (planId: string, key: string) => `${planId}/${sha256(key).slice(0, 32)}.json`;

/** The approvals in a state, as they were listed. It vouches for none of them. */
export class ApprovalStore {
  private constructor(
    private readonly store: Store,
    private readonly warn: (message: string) => void,
    private readonly listed: readonly Listed[],
  ) {}

  /** With `only`, it knows of that plan alone. */
  static async open(store: Store, warn: (message: string) => void, only?: string): Promise<ApprovalStore> {
    return new ApprovalStore(store, warn, await store.list(only === undefined ? "" : `${only}/`));
  }

  async read(planId: string): Promise<Approval[]> {
    const found = await Promise.all(this.#objectsOf(planId).map(({ key }) => this.#readOne(key)));
    return found.filter((approval) => approval !== undefined);
  }

  async readOf(planId: string, approver: string): Promise<Approval | undefined> {
    const object = this.#objectOf(planId, approver);
    return object && this.#readOne(object.key);
  }

  /** Whatever this approver had there is replaced, since it may be worthless. */
  async put(planId: string, approval: Approval): Promise<void> {
    const [key, earlier] = [keyOf(planId, approval.key), this.#objectOf(planId, approval.key)];
    const body = new TextEncoder().encode(`${JSON.stringify({ format: FORMAT, ...approval })}\n`);
    // Only the same approver, in another run, writes this key.
    await unlessOvertaken(this.store.put(key, body, earlier?.version ?? "absent"));
  }

  async remove(planId: string, approver: string): Promise<void> {
    const object = this.#objectOf(planId, approver);
    if (object) await unlessOvertaken(this.store.delete(object.key, object.version));
  }

  async clear(planId: string): Promise<void> {
    for (const { key, version } of this.#objectsOf(planId))
      await unlessOvertaken(this.store.delete(key, version));
  }

  #objectOf(planId: string, approver: string): Listed | undefined {
    return this.listed.find(({ key }) => key === keyOf(planId, approver));
  }

  #objectsOf(planId: string): Listed[] {
    return this.listed.filter(({ key }) => key.startsWith(`${planId}/`));
  }

  /** What is damaged, or was moved here from another plan, is no approval, and must not void the others. */
  async #readOne(key: string): Promise<Approval | undefined> {
    try {
      const found = await this.store.get(key);
      return found && decode(APPROVAL, new TextDecoder().decode(found.body));
    } catch (error) {
      if (error instanceof FormatError)
        this.warn(`an approval is ignored: ${this.store.location}/${key} ${error.message}`);
      else if (error instanceof PravoError && error.failure === "bad-state")
        this.warn(`an approval is ignored: ${error.message}`);
      else throw error;
      return undefined;
    }
  }
}

export const NAME = "approvals";

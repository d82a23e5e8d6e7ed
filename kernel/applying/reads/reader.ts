import pLimit, { type LimitFunction } from "p-limit";
import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostics.ts";
import type { RemoteObject, Resource } from "../../model/record.ts";
import { markFound } from "../../model/secrets/echoes.ts";
import type { ApplyContext } from "../context.ts";

export interface Sighting {
  /** Null if it is gone. */
  readonly found: RemoteObject | null;
  readonly time: number;
  /** It was looked for under other provider settings than it was applied with. */
  readonly isElsewhere?: boolean;
}

/** Reads real objects for one apply, and keeps the latest that it knows of each. */
export class ObjectReader {
  readonly #latest = new Map<Address, Sighting>();
  readonly #limit: LimitFunction;

  constructor(private readonly context: ApplyContext) {
    this.#limit = pLimit(context.workspace.parallelism);
  }

  latest(address: Address): Sighting | undefined {
    return this.#latest.get(address);
  }

  /** What a change returned is as good as a read. */
  saw(address: Address, found: RemoteObject | null): void {
    this.#latest.set(address, { found, time: this.context.workspace.now() });
  }

  /** A sighting that is younger than `age` saves the read. */
  async read(address: Address, resource: Resource, age = 0): Promise<Sighting> {
    const { context } = this;
    const known = this.#latest.get(address);
    if (known && context.workspace.now() - known.time < age) return known;

    const connection = await context.ownerOf(address, resource);
    const sighting = await this.#limit(async (): Promise<Sighting> => {
      const time = context.workspace.now();
      const found = await connection.read(await connection.upgrade(resource));
      const isElsewhere = connection.settings !== (resource.provider.settings ?? connection.settings);
      return { found, time, isElsewhere };
    });
    const { found } = sighting;
    if (found)
      context.workspace.redactor.learn(
        markFound(context.schemaOf(resource), found.attributes, resource),
        address,
      );
    this.#latest.set(address, sighting);
    return sighting;
  }

  /** For a read that the apply can do without. If that fails, it warns of `consequence` and gives nothing. */
  async tryRead(address: Address, resource: Resource, consequence: string, age = 0) {
    try {
      return await this.read(address, resource, age);
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      const detail = error.diagnostics.map(({ summary }) => summary).join("\n");
      this.context.workspace.warn({ address, summary: `it could not be read, so ${consequence}`, detail });
      return undefined;
    }
  }

  /** The record in the schema that reads come in. */
  async recorded(address: Address, resource: Resource): Promise<RemoteObject> {
    return (await this.context.ownerOf(address, resource)).upgrade(resource);
  }
}

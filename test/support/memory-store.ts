import { VersionConflict, type Store, type StoredObject, type Version } from "../../kernel/host.ts";

/** The Store port at its plainest. Each call takes effect at once, so a simulation can order them. */
export class MemoryStore implements Store {
  readonly location = "memory";
  readonly objects = new Map<string, StoredObject>();
  #writes = 0;

  async get(key: string) {
    const object = this.objects.get(key);
    return object && { body: new Uint8Array(object.body), version: object.version };
  }

  async list(prefix: string) {
    return [...this.objects]
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, { version }]) => ({ key, version }))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async put(key: string, body: Uint8Array, expected: Version | "absent") {
    if ((this.objects.get(key)?.version ?? "absent") !== expected) throw new VersionConflict(key);
    const version = `v${++this.#writes}` as Version;
    this.objects.set(key, { body: new Uint8Array(body), version });
    return version;
  }

  async delete(key: string, expected: Version) {
    const object = this.objects.get(key);
    if (object && object.version !== expected) throw new VersionConflict(key);
    this.objects.delete(key);
  }
}

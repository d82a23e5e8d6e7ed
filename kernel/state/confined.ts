import type { Store } from "../ports/store.ts";
import { pluginPrefix } from "../ports/keys.ts";

/** The part of a store that belongs to one plugin. */
export function confined(store: Store, plugin: string): Store {
  return within(store, pluginPrefix(plugin));
}

export function within(store: Store, prefix: string): Store {
  return {
    location: `${store.location}/${prefix.slice(0, -1)}`,
    get: (key) => store.get(prefix + key),
    put: (key, body, expected) => store.put(prefix + key, body, expected),
    delete: (key, expected) => store.delete(prefix + key, expected),
    async list(under) {
      const listed = await store.list(prefix + under);
      return listed.map(({ key, version }) => ({ key: key.slice(prefix.length), version }));
    },
  };
}

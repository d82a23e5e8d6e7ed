import type { Plugin, PluginHost, Store, StoreBackend } from "../../kernel/host.ts";

/** The store backend that a plugin registers. */
export function backendOf(plugin: Plugin) {
  const backends: StoreBackend[] = [];
  plugin.apply({ stores: { register: (backend) => void backends.push(backend) } } as PluginHost);
  return backends[0] as StoreBackend;
}

export const bytes = (text: string) => Buffer.from(text);

export async function textOf(store: Store, key: string) {
  const object = await store.get(key);
  return object && Buffer.from(object.body).toString();
}

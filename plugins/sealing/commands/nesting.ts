import { CACHE, isObjectKey, LOG, META, PLANS } from "../../../kernel/host.ts";

/** Gives a test for the keys of other states, where those lie in folders inside the one that was listed. */
export function innerStateTest(keys: readonly string[], chainKey: string): (key: string) => boolean {
  // A record may be named like `meta.json` too, but has no folders beside it.
  const folders = keys
    .filter((key) => key.endsWith(`/${META}`))
    .map((key) => key.slice(0, -META.length))
    .filter((folder) => keys.some((key) => key.startsWith(folder + LOG) || key.startsWith(folder + PLANS)));
  const isOfState = (key: string) => key === chainKey || key.startsWith(CACHE) || isObjectKey(key);
  return (key) => folders.some((folder) => key.startsWith(folder) && isOfState(key.slice(folder.length)));
}

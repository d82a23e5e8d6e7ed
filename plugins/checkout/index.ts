import type { Plugin } from "../../kernel/index.ts";
import type { Env } from "./git.ts";
import { recall, remember } from "./notes.ts";
import { Repository } from "./repository.ts";

/** Tells the kernel what git knows of a root, and keeps the folder's notes. */
export function checkout(env: Env): Plugin {
  return {
    name: "checkout",
    apiVersion: 1,
    apply({ checkouts }) {
      checkouts.register({
        open(root, files) {
          let opened: Promise<Repository | undefined> | undefined;
          const repository = () => (opened ??= Repository.around(root, files, env));
          return {
            commit: async () => (await repository())?.commit(),
            kinship: async (commit) =>
              (await (await repository())?.kinship(commit)) ?? {
                contains: undefined,
                lookalikes: () => Promise.resolve([]),
              },
            visit: async (id, job) => (await repository())?.visit(id, job),
            recall: () => recall(root),
            remember: (notes) => remember(root, notes),
          };
        },
      });
    },
  };
}

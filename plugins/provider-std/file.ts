import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Attributes } from "../../kernel/index.ts";
import type { Resource } from "./resource.ts";

const locate = ({ path }: Attributes, root: string) => resolve(root, path as string);

export const file: Resource = {
  schema: {
    version: 0,
    description: "A text file on the machine that runs pravo.",
    namedBy: ["path"],
    isRepeatable: true,
    hasNoSideEffects: true,
    attributes: {
      path: { type: "string", required: true, description: "Relative to the root. Folders are created." },
      content: { type: "string", required: true, description: "Written as UTF-8." },
    },
  },
  replacedBy: ["path"],

  check: ({ path }) => (path === "" ? { summary: "a path cannot be empty", path: ["path"] } : undefined),

  async write(planned, root) {
    const target = locate(planned, root);
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, planned.content as string);
    return {};
  },

  async read(prior, root) {
    try {
      return { content: await readFile(locate(prior, root), "utf8") };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
      throw error;
    }
  },

  remove: (prior, root) => rm(locate(prior, root), { force: true }),
};

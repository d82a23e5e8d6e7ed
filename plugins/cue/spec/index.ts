import { readdir } from "node:fs/promises";
import type { Language, Plugin } from "../../../kernel/index.ts";
import { isCueFile } from "../load/file-names.ts";
import { isUnder, parseAddress } from "./addresses.ts";
import { spell } from "./spelling.ts";

const cue: Language = {
  name: "cue",
  detect: async (root) => (await readdir(root).catch(() => [])).some(isCueFile),
  isSpecFile: isCueFile,
  open: async (request) => (await import("./spec.ts")).openSpec(request),
  scaffold: async (root) => (await import("./scaffold.ts")).scaffold(root),
  async projectOf(root) {
    const folder = (await import("../load/module.ts")).findModuleFolder(root);
    return folder === undefined ? undefined : { folder, vendorFolders: ["cue.mod"] };
  },
  addresses: { parse: parseAddress, isUnder, examples: 'web.sg, servers[0] or "vpc-main"' },
  spell,
};

/** Specs written in CUE. */
export const cuePlugin: Plugin = {
  name: "cue",
  apiVersion: 1,
  apply: ({ languages }) => languages.register(cue),
};

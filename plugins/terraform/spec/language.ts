import { readdir } from "node:fs/promises";
import type { Language } from "../../../kernel/index.ts";
import { isConfigFile } from "../modules/files.ts";
import type { InstallTools } from "../sources/tools.ts";
import { addresses } from "./addresses.ts";
import { spell, spellSetting } from "./spelling.ts";

export const terraform = (tools: InstallTools): Language => ({
  name: "terraform",
  detect: async (root) => (await readdir(root).catch(() => [])).some(isConfigFile),
  isSpecFile: (name) => isConfigFile(name) || /\.tfvars(\.json)?$|^pravo\.hcl$/.test(name),
  open: async (request) => new (await import("./spec.ts")).TerraformSpec(request, tools),
  addresses,
  spell,
  spellSetting,
  takesVariables: true,
  // Only the root's default configurations. One with an alias, or in a module, must outlast its resources.
  isImplied: (provider) => /^provider\["[^"]+"\]$/.test(provider),
  habits: { insistsOnImports: true, ignoresStrayReplace: true, destroysForgotten: true },
});

export const isHclRoot = ({ language }: { readonly language: Language }): boolean =>
  language.name === "terraform";

import { readdir } from "node:fs/promises";
import type { Plugin, Spelling, Term } from "pravo";
import { addresses } from "./addresses.js";

const isSpecFile = (name: string) => /^pravo\.ya?ml$/i.test(name);

const specFilesIn = async (root: string) => (await readdir(root).catch(() => [])).filter(isSpecFile).sort();

const KEYS: Record<Term, string> = {
  from: "from",
  import: "import",
  lifecycle: "lifecycle",
  ignore_changes: "lifecycle.ignore_changes",
  prevent_destroy: "lifecycle.prevent_destroy",
  output: 'an entry under "outputs"',
  provider: "source",
  plugins: "settings.plugins",
  backend: "settings.state.backend",
};

const spell: Spelling = (term, value) =>
  value === undefined ? KEYS[term] : `${KEYS[term]}: ${JSON.stringify(value)}`;

export default (): Plugin => ({
  name: "yaml",
  apiVersion: 1,
  apply({ languages, lib }) {
    languages.register({
      name: "yaml",
      detect: async (root) => (await specFilesIn(root)).length > 0,
      isSpecFile,
      async open(request) {
        // Imported here, so that a root in another language does not pay for the parser.
        const { openSpec } = await import("./spec.js");
        return openSpec(lib, request, await specFilesIn(request.root));
      },
      addresses,
      spell,
    });
  },
});

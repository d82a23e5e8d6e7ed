import type { Plugin, Schema } from "pravo";
import { symlinks } from "./provider.js";

const schema: Schema = {
  version: 0,
  namedBy: ["path"],
  attributes: {
    path: { type: "string", required: true, description: "Where the link is, from the root." },
    target: { type: "string", required: true, description: "What it points to, from the link's folder." },
    resolved: { type: "string", computed: true, description: "The target, from the root." },
  },
};

export default (): Plugin => ({
  name: "symlink",
  apiVersion: 1,
  apply({ providers, lib }) {
    providers.register({
      source: "example/fs",
      version: "0.1.0",
      schemas: {
        settings: { version: 0, attributes: {} },
        types: (mode) => (mode === "resource" ? ["fs_symlink"] : []),
        schema: (mode, type) => (mode === "resource" && type === "fs_symlink" ? schema : undefined),
      },
      start: ({ root }) => Promise.resolve(symlinks(root, lib)),
    });
  },
});

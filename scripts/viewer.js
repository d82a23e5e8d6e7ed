// Bundles the viewer's browser code into dist/viewer/, so that its libraries are needed only to build.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

/** Named by hand, since dagre comes with graphlib already bundled in, where esbuild does not see it. */
const BUNDLED = ["preact", "@dagrejs/dagre", "@dagrejs/graphlib"];

const licenceOf = (name) => `${name}\n\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}`;

export async function buildViewer() {
  const { build } = await import("esbuild");
  const client = join(root, "bin/viewer/client");
  await build({
    entryPoints: [
      { in: join(client, "main.tsx"), out: "app" },
      { in: join(client, "styles/index.css"), out: "app" },
      { in: join(client, "icon.svg"), out: "icon" },
    ],
    outdir: join(root, "dist/viewer"),
    loader: { ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    legalComments: "none",
    footer: { js: `/*\n${BUNDLED.map(licenceOf).join("\n")}*/` },
  });
}

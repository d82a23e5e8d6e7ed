import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";
import { runTranscript } from "../transcripts/transcript.ts";

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

/** An npm that reaches no registry, and leaves the developer's cache alone. */
export const offline = (folder: string) => ({
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  npm_config_cache: join(folder, ".npm"),
});

export function offlineSandbox(files: Record<string, string> = {}) {
  const sandbox = new Sandbox(files);
  Object.assign(sandbox.env, offline(sandbox.dir));
  return sandbox;
}

/** The files of a package whose hook is `code`. Its folder has its name. */
export const packageOf = (name: string, code: string, manifest = {}) => ({
  [`${name}/package.json`]: JSON.stringify({
    name,
    version: "1.0.0",
    type: "module",
    oclif: { hooks: { "pravo:register": "./register.js" } },
    ...manifest,
  }),
  [`${name}/register.js`]: code,
});

/** A hook that hands over a plugin whose `apply(kernel)` has this body. */
export const registering = (name: string, body = "") =>
  `export default () => ({ name: "${name}", apiVersion: 1, apply(kernel) { ${body} } });`;

export const ONE_VALUE = `package demo
import "pravo.dev/providers/pravo/std"
$std: std.#Provider
one: $std.#Resource.std_value & {input: 1}
`;

/** The code blocks of a page of the manual that are a session, or a file whose path follows its language. */
export const blocksOf = (page: string) =>
  [...readFileSync(join(projectRoot, page), "utf8").matchAll(/^```(\w+) ?(\S*)\n(.*?)^```$/gms)]
    .filter(([, language, path]) => path || language === "console")
    .map(([, , path, text]) => ({ path, text, isQuoted: path.startsWith("examples/") }));

/** The blocks of a page that it does not quote from an example, as the steps of a transcript. */
export const transcriptOf = (page: string) =>
  blocksOf(page)
    .filter(({ isQuoted }) => !isQuoted)
    .map(({ path, text }) => (path ? `-- ${path} --\n${text}` : text));

/** Runs a transcript that is made on the spot. */
export function runText(text: string, parameters: Record<string, string>, env = {}) {
  return runTranscript(pathToFileURL(new Sandbox({ text }).path("text")).href, parameters, env);
}

/**
 * Builds and packs a copy of an example, as its author would after `npm install`. Its dependencies come from
 * this project and go into the tarball, so that installing it needs no registry.
 */
export function packExample(name: string) {
  const folder = mkdtempSync(join(tmpdir(), "pravo-example-"));
  cpSync(join(projectRoot, "examples/plugins", name), folder, {
    recursive: true,
    filter: (path) => !/[/\\](dist|node_modules)$/.test(path),
  });
  const manifest = readJson(folder, "package.json");
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, bundleDependencies: true }));

  const pending = new Set(Object.keys(manifest.dependencies ?? {}));
  for (const dependency of pending) {
    const from = join(projectRoot, "node_modules", dependency);
    cpSync(from, join(folder, "node_modules", dependency), { recursive: true });
    const { dependencies, optionalDependencies } = readJson(from, "package.json");
    for (const next of Object.keys({ ...dependencies, ...optionalDependencies })) pending.add(next);
  }
  for (const tool of [...Object.keys(manifest.devDependencies), ".bin/tsc"]) {
    const link = join(folder, "node_modules", tool);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(tool === "pravo" ? projectRoot : join(projectRoot, "node_modules", tool), link);
  }

  const npm = (args: string[], env = {}) =>
    execFileSync("npm", args, {
      cwd: folder,
      env: { ...process.env, ...offline(folder), ...env },
      encoding: "utf8",
      stdio: "pipe",
    });
  npm(["pack"]);
  return {
    folder,
    tarball: join(folder, `${manifest.name}-${manifest.version}.tgz`),

    /** Runs the example's own tests, and gives the number that passed. It throws if one fails. */
    test: (env = {}) => Number(/^\S+ pass (\d+)$/m.exec(npm(["test"], { NO_COLOR: "1", ...env }))?.[1]),
  };
}

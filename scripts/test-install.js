// Installs pravo as users do, from a tarball and from git, and applies the quickstart with each copy.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { pathToFileURL } from "node:url";
import { node, npm, readJson, root, run } from "./shell.js";

const scratch = mkdtempSync(join(tmpdir(), "pravo-install-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

// As on a machine with no compiler: pravo must install and work all the same, and no minutes go to isolated-vm.
Object.assign(process.env, { CXX: "false", npm_config_build_from_source: "isolated-vm" });

function tarball() {
  const report = npm(["pack", "--json", "--pack-destination", scratch], { stdio: ["ignore", "pipe", 2] });
  return join(scratch, JSON.parse(report)[0].filename);
}

/** A repository of its own, so that it holds the work tree as it is now, like the tarball. */
function gitUrl() {
  const repository = join(scratch, "pravo.git");
  const git = (...args) => run("git", ["--git-dir", repository, "--work-tree", root, ...args]);
  run("git", ["init", "--quiet", "--bare", repository]);
  git("add", "--all");
  const author = ["-c", "user.name=pravo", "-c", "user.email=pravo@localhost"];
  git(...author, "commit", "--quiet", "--no-gpg-sign", "--message", "Snapshot");
  return `git+${pathToFileURL(repository)}`;
}

function tryOut(name, source) {
  console.log(`\nInstalling from ${name}`);
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}\n");
  npm(["install", "--prefix=.", "--prefer-offline", "--no-audit", "--no-fund", source], { cwd });

  const installed = join(cwd, "node_modules/pravo");
  const entries = Object.keys(readJson(join(installed, "package.json")).exports);
  const imports = entries
    .filter((entry) => !entry.endsWith(".json"))
    .map((entry) => posix.join("pravo", entry));
  node([...imports.flatMap((entry) => ["--import", entry]), "--eval", ""], { cwd });

  cpSync(join(installed, "examples/quickstart"), join(cwd, "quickstart"), { recursive: true });
  const pravo = (...args) =>
    run(join(cwd, "node_modules/.bin/pravo"), ["-C", "quickstart", ...args], { cwd });
  pravo("init");
  pravo("apply", "--auto-approve");
  // This fails if anything is left to change.
  pravo("plan", "--detailed-exitcode");

  // These load files by their paths, which a package may lack.
  pravo("help", "state");
  const env = { ...process.env, PRAVO_CACHE_DIR: join(cwd, "cache") };
  const completion = `eval "$(node_modules/.bin/pravo autocomplete script bash)" && complete -p pravo`;
  run("bash", ["-c", completion], { cwd, env });
}

tryOut("tarball", tarball());
tryOut("git", gitUrl());

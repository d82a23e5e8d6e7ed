// Runs the sandbox suite and the quickstart on later Nodes, each of which takes another isolated-vm.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { build } from "./build.js";
import { npm, root, run } from "./shell.js";
import { installTools } from "./tools.js";

const scratch = mkdtempSync(join(tmpdir(), "pravo-nodes-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

await build();
installTools("core");

for (const version of ["node22", "node24"]) {
  installTools(version);
  const bin = join(root, ".tools", version, "bin");
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
  const node = (...args) => run(join(bin, "node"), args, { env });
  node("--version");

  // npm leaves out the isolated-vm of any Node later than its own. These come prebuilt.
  npm(["install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], { env });

  const quickstart = join(scratch, version);
  const filter = (path) => !/(pravo\.state|out)$/.test(path);
  cpSync(join(root, "examples/quickstart"), quickstart, { recursive: true, filter });
  for (const command of [["init"], ["apply", "--auto-approve"], ["plan", "--detailed-exitcode"]]) {
    node("bin/run.js", "-C", quickstart, ...command);
  }
  node("node_modules/vitest/vitest.mjs", "run", "test/plugins/policy-sandbox/", "test/policies/testing");
}

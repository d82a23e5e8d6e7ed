// Usage: test.js core|tofu|organisation|aws [arguments for vitest]
import { build } from "./build.js";
import { node } from "./shell.js";
import { installTools } from "./tools.js";

const SUITES = {
  core: { tools: ["core", "postgres"], files: ["--exclude", "test/{aws,organisation,tofu}/**"] },
  tofu: { tools: ["core", "ssh"], files: ["test/tofu/"] },
  organisation: { tools: ["core", "postgres", "aws"], files: ["test/organisation/"] },
  aws: { tools: ["core", "aws"], files: ["test/aws/"] },
};

const [suite, ...rest] = process.argv.slice(2);
const { tools, files } = SUITES[suite];

await build();
for (const set of tools) installTools(set);
node(["node_modules/vitest/vitest.mjs", "run", ...files, ...rest]);

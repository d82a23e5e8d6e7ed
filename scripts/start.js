import { build } from "./build.js";
import { node } from "./shell.js";

await build();
for (const command of [["init"], ["apply", "--auto-approve"]]) {
  const args = ["-C", "examples/quickstart", ...command];
  console.log(`\n$ pravo ${args.join(" ")}`);
  node(["bin/run.js", ...args]);
}

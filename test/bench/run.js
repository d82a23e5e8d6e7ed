// Usage: npm run bench [-- SHAPE:SIZE...]. Runs pravo and OpenTofu in turn, on the same provider binaries.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "../../scripts/build.js";
import { fail } from "../../scripts/shell.js";
import { installTools } from "../../scripts/tools.js";
import { SHAPES, toCue, toHcl } from "./estate.js";
import { mirror, pravo, scratch, tofu } from "./tools.js";

const JOBS = [
  {
    name: "create everything",
    edition: 0,
    ours: ["apply", "--auto-approve"],
    theirs: ["apply", "-auto-approve"],
  },
  { name: "find drift", edition: 0, ours: ["drift"], theirs: ["plan", "-refresh-only"] },
  { name: "plan one change", edition: 1, ours: ["plan"], theirs: ["plan", "-refresh=false"] },
  {
    name: "apply one change",
    edition: 1,
    ours: ["apply", "--auto-approve"],
    theirs: ["apply", "-auto-approve", "-refresh=false"],
  },
];

const countsIn = ({ stdout }) => /^Plan: .*/m.exec(stdout)?.[0];
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const seconds = (run) => `${run.seconds.toFixed(2)} s`;

/** Gives a root that holds the estate, and a way to write another edition of it. */
function prepare(estate, file, language) {
  const [shape, size] = estate.split(":");
  if (!SHAPES[shape] || !(size >= 20)) fail(`Name an estate as services:1000 or chain:1000, not ${estate}.`);
  const root = scratch();
  const write = (edition) => writeFileSync(join(root, file), language(SHAPES[shape](Number(size), edition)));
  write(0);
  return { root, write };
}

function compare(estate) {
  const [cue, hcl] = [prepare(estate, "main.cue", toCue), prepare(estate, "main.tf", toHcl)];
  pravo(cue.root, "init");
  tofu(hcl.root, "init", `-plugin-dir=${mirror}`);

  for (const { name, edition, ours, theirs } of JOBS) {
    for (const { write } of [cue, hcl]) write(edition);
    const [us, them] = [pravo(cue.root, ...ours), tofu(hcl.root, ...theirs)];
    if (countsIn(us) !== countsIn(them))
      fail(`${name}: pravo says ${countsIn(us)}, OpenTofu ${countsIn(them)}`);
    row(estate, name, seconds(us), seconds(them), (them.seconds / us.seconds).toFixed(1));
  }
}

await build();
installTools("core");
row("Estate", "Job", "pravo", "OpenTofu", "Times as fast");
row("-", "-", "-:", "-:", "-:");
const named = process.argv.slice(2);
for (const estate of named.length > 0 ? named : ["services:100", "services:1000", "chain:1000"])
  compare(estate);

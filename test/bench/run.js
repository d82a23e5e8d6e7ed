// Usage: npm run bench [-- [--alone] [--patience SECONDS] SHAPE:SIZE...]. docs/performance.md gives the method.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { build } from "../../scripts/build.js";
import { fail } from "../../scripts/shell.js";
import { installTools } from "../../scripts/tools.js";
import { SHAPES, toComprehension, toCue, toHcl } from "./estate.js";
import { mirror, pravo, scratch, tofu } from "./tools.js";

const ESTATES = [
  ...["services", "comprehension"].flatMap((shape) => [100, 1000, 10_000].map((size) => `${shape}:${size}`)),
  "chain:500",
  "chain:5000",
];

/** `edition` is that of the estate's files. Each job starts from the state that the one before it left. */
const JOBS = [
  { name: "create everything", edition: 0, ours: "apply --auto-approve", theirs: "apply -auto-approve" },
  { name: "drift", edition: 0, ours: "drift", theirs: "plan -refresh-only" },
  { name: "plan one change", edition: 1, ours: "plan", theirs: "plan -refresh=false" },
  {
    name: "apply one change",
    edition: 1,
    ours: "apply --auto-approve",
    theirs: "apply -auto-approve -refresh=false",
  },
];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { alone: { type: "boolean" }, patience: { type: "string", default: "240" } },
});

/** Every job once, in a new root. It ends at the first job that `run` gives up on. */
function round(file, textOf, init, run) {
  const root = scratch();
  const results = [];
  for (const job of JOBS) {
    writeFileSync(join(root, file), textOf(job.edition));
    if (results.length === 0) init(root);
    const result = run(root, job);
    if (!result) break;
    results.push({ ...result, actions: actionsIn(result.stdout) });
  }
  return results;
}

const ourRound = (shape, size) =>
  round(
    "main.cue",
    (edition) =>
      shape === "comprehension" ? toComprehension(size, edition) : toCue(SHAPES[shape](size, edition)),
    (root) => pravo(root, "init"),
    (root, { ours }) => pravo(root, ...ours.split(" ")),
  );

const theirRound = (shape, size) =>
  round(
    "main.tf",
    (edition) => toHcl(SHAPES[shape](size, edition)),
    (root) => tofu(root, ["init", `-plugin-dir=${mirror}`]),
    (root, { theirs }) => tofu(root, theirs.split(" "), Number(flags.patience)),
  );

/** Such as `s0_port must be replaced`, whichever tool printed it. */
function actionsIn(stdout) {
  const headings = stdout.matchAll(
    /^ {2}# (?:(?:random|null)_\w+\.)?(\S+)(?: \(\w+\))? ((?:will|must) be .*)$/gm,
  );
  return Array.from(headings, ([, name, action]) => `${name.replace(".", "_")} ${action}`).sort();
}

/** For each job, the round with the median time. */
const medians = (rounds) =>
  JOBS.map(
    (_, job) =>
      rounds.map((results) => results[job]).sort((a, b) => a?.seconds - b?.seconds)[rounds.length >> 1],
  );

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const cellsOf = ({ seconds, megabytes }) => [`${seconds.toFixed(2)} s`, `${megabytes.toFixed(0)} MB`];

/** OpenTofu's estate is written out whether ours is or not, so one measure of it serves both. */
const theirResults = new Map();

function compare(estate) {
  const [, shape, digits] = /^(services|comprehension|chain):([1-9]\d+0)$/.exec(estate) ?? [];
  if (!shape) fail(`Name an estate as services:1000, comprehension:1000 or chain:1000, not ${estate}.`);
  const size = Number(digits);
  const writtenOut = shape === "chain" ? "chain" : "services";
  const key = `${writtenOut}:${size}`;

  const [ourRounds, theirRounds] = [[], []];
  // A short run is at the mercy of the machine, and cheap to repeat.
  for (let left = size <= 100 ? 5 : 1; left > 0; left--) {
    ourRounds.push(ourRound(shape, size));
    if (!flags.alone && !theirResults.has(key)) theirRounds.push(theirRound(writtenOut, size));
  }
  if (theirRounds.length > 0) theirResults.set(key, medians(theirRounds));

  for (const [i, us] of medians(ourRounds).entries()) {
    const { name, edition } = JOBS[i];
    const them = theirResults.get(key)?.[i];
    const expected = i === 0 ? size : edition * 10;
    if (us.actions.length !== expected)
      fail(`${estate}, ${name}: ${us.actions.length} actions, not ${expected}.`);
    if (them && !isDeepStrictEqual(us.actions, them.actions))
      fail(`${estate}, ${name}: the two plan other actions.`);

    const unmeasured = i === 0 && !flags.alone ? `over ${flags.patience} s` : "";
    const comparison = them
      ? [...cellsOf(them), (them.seconds / us.seconds).toFixed(1), (us.megabytes / them.megabytes).toFixed(2)]
      : [unmeasured, "", "", ""];
    row(estate, name, ...cellsOf(us), ...comparison);
  }
}

await build();
installTools("core");
row("Estate", "Job", "pravo", "Memory", "OpenTofu", "Memory", "Times as fast", "Share of memory");
row("-", "-", ...Array(6).fill("-:"));
for (const estate of positionals.length > 0 ? positionals : ESTATES) compare(estate);

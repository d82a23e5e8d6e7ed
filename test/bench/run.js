// Usage: npm run bench [-- [--alone] [--patience SECONDS] SHAPE:SIZE...]. docs/performance.md gives the method.
import { isDeepStrictEqual, parseArgs } from "node:util";
import { build } from "../../scripts/build.js";
import { fail } from "../../scripts/shell.js";
import { installTools } from "../../scripts/tools.js";
import { JOBS, pravoOn, tofuOn } from "./contestant.js";

const ESTATES = [
  ...[100, 1000, 10_000].flatMap((size) => [`services:${size}`, `comprehension:${size}`]),
  "chain:500",
  "chain:5000",
];

/** A short run is at the mercy of the machine, so a job is repeated until it reaches either of these. */
const ENOUGH = { runs: 6, seconds: 15 };

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { alone: { type: "boolean" }, patience: { type: "string", default: "240" } },
});

/** OpenTofu's estate is written out whether ours is or not, so one measure of it serves both. */
function contestsAmong(names) {
  const contests = new Map();
  for (const name of names) {
    const [, shape, digits] = /^(services|comprehension|chain):([1-9]\d+0)$/.exec(name) ?? [];
    if (!shape) fail(`Name an estate as services:1000, comprehension:1000 or chain:1000, not ${name}.`);
    const [size, writtenOut] = [Number(digits), shape === "chain" ? "chain" : "services"];
    const key = `${writtenOut}:${size}`;
    if (!contests.has(key)) contests.set(key, { size, writtenOut, estates: [] });
    contests.get(key).estates.push({ name, shape });
  }
  return contests.values();
}

const secondsOf = (runs) => runs.reduce((sum, { seconds }) => sum + seconds, 0);

/** The runs of each contestant. They take turns, so that a slow minute is slow for all. */
function runsOf(job, contestants) {
  const all = contestants.map(() => []);
  for (let turn = 0; turn < ENOUGH.runs; turn++) {
    for (const [i, runs] of all.entries()) {
      const run = secondsOf(runs) < ENOUGH.seconds && contestants[i](job);
      if (run) runs.push(run);
    }
  }
  return all;
}

const figuresOf = (runs) => ({
  seconds: secondsOf(runs) / runs.length,
  megabytes: Math.max(...runs.map(({ megabytes }) => megabytes)),
});

function requireSameActions(title, expected, [first, ...others]) {
  if (first.actions.length !== expected) fail(`${title}: ${first.actions.length} actions, not ${expected}.`);
  if (!others.every(({ actions }) => isDeepStrictEqual(actions, first.actions)))
    fail(`${title}: the runs plan other actions.`);
}

const row = (...cells) => `| ${cells.join(" | ")} |`;
const cellsOf = ({ seconds, megabytes }) => [`${seconds.toFixed(2)} s`, `${megabytes.toFixed(0)} MB`];

function comparison(job, us, theirRuns) {
  if (theirRuns.length === 0) return [job.anew && !flags.alone ? `over ${flags.patience} s` : "", "", "", ""];
  const them = figuresOf(theirRuns);
  return [
    ...cellsOf(them),
    (them.seconds / us.seconds).toFixed(1),
    (us.megabytes / them.megabytes).toFixed(2),
  ];
}

function hold({ size, writtenOut, estates }) {
  const theirs = flags.alone ? () => undefined : tofuOn(writtenOut, size, Number(flags.patience));
  const ours = estates.map(({ shape }) => pravoOn(shape, size));
  const rows = estates.map(() => []);
  for (const job of JOBS) {
    const ourRuns = runsOf(job, [...ours, theirs]);
    const theirRuns = ourRuns.pop();
    const expected = job.anew ? size : job.edits ? 10 : 0;
    for (const [i, { name }] of estates.entries()) {
      requireSameActions(`${name}, ${job.name}`, expected, [...ourRuns[i], ...theirRuns]);
      const us = figuresOf(ourRuns[i]);
      rows[i].push(row(name, job.name, ...cellsOf(us), ...comparison(job, us, theirRuns)));
    }
  }
  console.log(rows.flat().join("\n"));
}

const contests = contestsAmong(positionals.length > 0 ? positionals : ESTATES);
await build();
installTools("core");
console.log(
  row("Estate", "Job", "pravo", "Memory", "OpenTofu", "Memory", "Times as fast", "Share of memory"),
);
console.log(row("-", "-", ...Array(6).fill("-:")));
for (const contest of contests) hold(contest);

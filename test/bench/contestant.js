// One tool with one estate, which does the benchmark's jobs in their order.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHAPES, toComprehension, toCue, toHcl } from "./estate.js";
import { mirror, pravo, scratch, tofu } from "./tools.js";

/** Each starts from the state that the one before it left. One that `edits` gets a new edition of the estate. */
export const JOBS = [
  { name: "create everything", anew: true, ours: "apply --auto-approve", theirs: "apply -auto-approve" },
  { name: "drift", ours: "drift", theirs: "plan -refresh-only" },
  { name: "plan one change", edits: true, ours: "plan", theirs: "plan -refresh=false" },
  {
    name: "apply one change",
    edits: true,
    ours: "apply --auto-approve",
    theirs: "apply -auto-approve -refresh=false",
  },
];

/** Gives a function that does a job once. Once `run` has given up on one, it gives undefined for all. */
function contestant({ file, textOf, init, run }) {
  let root;
  let edition = 0;
  let hasGivenUp = false;
  return (job) => {
    if (hasGivenUp) return undefined;
    if (job.anew) root = scratch();
    if (job.edits) edition++;
    writeFileSync(join(root, file), textOf(edition));
    if (job.anew) init(root);
    const result = run(root, job);
    hasGivenUp = !result;
    return result && { ...result, actions: actionsIn(result.stdout) };
  };
}

export const pravoOn = (shape, size) =>
  contestant({
    file: "main.cue",
    textOf: (edition) =>
      shape === "comprehension" ? toComprehension(size, edition) : toCue(SHAPES[shape](size, edition)),
    init: (root) => pravo(root, "init"),
    run: (root, { ours }) => pravo(root, ...ours.split(" ")),
  });

export const tofuOn = (shape, size, patience) =>
  contestant({
    file: "main.tf",
    textOf: (edition) => toHcl(SHAPES[shape](size, edition)),
    init: (root) => tofu(root, ["init", `-plugin-dir=${mirror}`]),
    run: (root, { theirs }) => tofu(root, theirs.split(" "), patience),
  });

/** Such as `s0_port must be replaced`, whichever tool printed it. */
function actionsIn(stdout) {
  const headings = stdout.matchAll(
    /^ {2}# (?:(?:random|null)_\w+\.)?(\S+)(?: \(\w+\))? ((?:will|must) be .*)$/gm,
  );
  return Array.from(headings, ([, name, action]) => `${name.replace(".", "_")} ${action}`).sort();
}

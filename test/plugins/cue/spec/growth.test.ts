import { expect, test } from "vitest";
import { Machine } from "../../../../plugins/cue/eval/machine.ts";
import { lines } from "../eval/support.ts";
import { begin, plain } from "./support.ts";

/** The steps that the evaluator takes during `job`. A spy would keep every call. */
function stepsOf(job) {
  const spend = Object.getOwnPropertyDescriptor(Machine.prototype, "spend");
  let steps = 0;
  Machine.prototype.spend = (more) => void (steps += more);
  try {
    job();
  } finally {
    Object.defineProperty(Machine.prototype, "spend", spend);
  }
  return steps;
}

/** Asks what a plan asks: of the guards while they are blocked, and of their resources once they are open. */
function plan(body, size, guarded) {
  const table = lines(size, (i) => `k${i}: name: "n${i}"`);
  const evaluation = begin(`env: *"prod" | string\ntable: {${table}}\n${body}`);
  const addresses = Array.from({ length: size }, (_, i) => guarded(i));
  const { nodes, deferred } = evaluation.discover();
  for (const address of addresses) expect(deferred.some((part) => part.mayDeclare(address))).toBe(true);
  for (const { address } of nodes) {
    evaluation.evaluate(address);
    evaluation.supply(address, plain({ id: address }));
  }
  expect(evaluation.discover().deferred).toEqual([]);
  for (const address of addresses) expect(evaluation.evaluate(address).reads).toHaveLength(1);
  evaluation.check();
}

const READER = "SERVER & {name: v.id, extra: table[k].name}";
const inLoop = (field) =>
  `all: {for k, _ in table {(k): SERVER}}\ndns: {for k, v in all {if v.id != "" {${field}}}}`;

test.each([
  ["the loop's variables", inLoop(`"of-\\(k)": ${READER}`), (i) => `dns."of-k${i}"`],
  ["a setting", inLoop(`"\\(env)-\\(k)": ${READER}`), (i) => `dns."prod-k${i}"`],
  ["a table", inLoop(`(table[k].name): ${READER}`), (i) => `dns.n${i}`],
  [
    "a setting, for a component",
    `#Pair: {_id: string, a: SERVER & {name: _id}, b: SERVER}\n${inLoop('"\\(env)-\\(k)": #Pair & {_id: v.id}')}`,
    (i) => `dns."prod-k${i}".a`,
  ],
  [
    "a setting, beside the resources that they test",
    'for k, _ in table {V="vm-\\(k)": SERVER, if V.id != "" {"dns-\\(env)-\\(k)": SERVER & {name: V.id}}}',
    (i) => `"dns-prod-k${i}"`,
  ],
])("ten times the guards take at most 12 times the steps, with labels made of %s", (_, body, guarded) => {
  const [few, many] = [20, 200].map((size) => stepsOf(() => plan(body, size, guarded)));
  expect(many).toBeGreaterThan(few * 5);
  expect(many).toBeLessThan(few * 12);
});

test("guards in a loop each bear on just the fields that they could add to", () => {
  const evaluation = begin(`env: "prod"
    all: {p: SERVER, q: SERVER}
    sizes: {
      "prod-gb": {p: *1 | int, q: *1 | int}
      for k, v in all {if v.size > 1 {"\\(env)-gb": (k): 2}}
    }
    reader: SERVER & {size: sizes["prod-gb"].p}`);
  for (const size of [0, 2, 0]) {
    evaluation.supply("all.p", plain({ size }));
    evaluation.supply("all.q", plain({ size: 0 }));
    expect(evaluation.evaluate("reader")).toMatchObject({
      config: plain({ size: size || 1 }),
      reads: ["all.p"],
    });
  }
});

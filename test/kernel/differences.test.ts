import { expect, test } from "vitest";
import type { Type, Value } from "../../kernel/host.ts";
import { differences } from "../../kernel/model/differences.ts";

const rule: Type = { kind: "object", attributes: { description: "string", port: "number" } };

function pathsThatDiffer(kind: "set" | "list", recorded: Value, real: Value) {
  const schema = { attributes: { rules: { type: { kind, element: rule }, optional: true } } };
  return differences(schema, { rules: recorded }, { rules: real }, []).map(({ path }) => path.join("."));
}

const recorded = [
  { description: "", port: 8080 },
  { description: null, port: 443 },
];
const readBack = (port: number) => [
  { description: "", port: 443 },
  { description: "", port },
];

test("a null read back as empty may reorder a set, and that is no difference", () => {
  expect(pathsThatDiffer("set", recorded, readBack(8080))).toEqual([]);
});

test("a changed element of a set is one, and so is the order of a list", () => {
  expect(pathsThatDiffer("set", recorded, readBack(9090))).not.toEqual([]);
  expect(pathsThatDiffer("list", recorded, readBack(8080))).toEqual(["rules.0.port", "rules.1.port"]);
});

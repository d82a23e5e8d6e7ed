import { expect, test } from "vitest";
import { filledByAttachments } from "../../kernel/planning/filled.ts";

const open = { type: "dynamic", optional: true, computed: true } as const;
const schema = {
  attributes: { id: open, rules: open, egress: open, arns: open, policy: open, name: { type: "string" } },
} as const;

const READ = { name: "read", policy: '{"a":1,"b":2}' };
const attachment = (attributes: object, type = "x_role_part") => ({
  type,
  attributes: { role: "r-1", ...attributes },
});
const filled = (recorded: object, real: object, ...dependents: object[]) =>
  filledByAttachments(
    schema,
    { type: "x_role", attributes: { id: "r-1", ...recorded } },
    { id: "r-1", ...real },
    dependents as never,
  ).flat();

test("what an attachment put there is recognised: a struct, an element, or a lone value", () => {
  const relaid = { name: "read", policy: '{ "b": 2, "a": 1 }', note: "" };
  expect(filled({ rules: [] }, { rules: [relaid] }, attachment(READ))).toEqual(["rules"]);
  expect(filled({ arns: ["old"] }, { arns: ["new", "old"] }, attachment({ arn: "new" }))).toEqual(["arns"]);
  expect(filled({ policy: "" }, { policy: READ.policy }, attachment(READ))).toEqual(["policy"]);
});

test.each([
  ["one more item", {}, { rules: [READ, { name: "by-hand", policy: "{}" }] }, attachment(READ)],
  ["an item that differs", {}, { rules: [{ ...READ, policy: "{}" }] }, attachment(READ)],
  ["an item that lacks a part", {}, { rules: [{ ...READ, policy: "" }] }, attachment(READ)],
  ["a lost item", { rules: [{ name: "old" }] }, { rules: [READ] }, attachment(READ)],
  ["a copy in another attribute", { egress: [READ] }, { egress: [READ], rules: [READ] }, attachment(READ)],
  ["another resource's attachment", {}, { rules: [READ] }, attachment({ ...READ, role: "r-2" })],
  ["a dependent of an unrelated type", {}, { rules: [READ] }, attachment(READ, "x_function")],
  ["an attribute that is not computed", {}, { name: "read" }, attachment(READ)],
])("%s stays drift", (_, recorded, real, dependent) => {
  expect(filled(recorded, real, dependent)).toEqual([]);
});

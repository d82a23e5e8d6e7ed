import { expect, test } from "vitest";
import { initialised } from "./support.ts";

const VALUE = "$std.#Resource.std_value";

test("no error names a key of a sensitive struct", async () => {
  const root = await initialised(["std"], "", { PW: '{"zq7x": 1}', META: '{"$zq7x": 1}' });
  const declare = (body: string) =>
    root.write(
      "main.cue",
      `package main
import ("encoding/json", "pravo.dev/pravo")
_secret: json.Unmarshal((pravo.#SecretEnv & {name: "PW"}).value)
_meta: json.Unmarshal((pravo.#SecretEnv & {name: "META"}).value)
#C: {a?: int}
${body}`,
    );
  declare(`
closed: ${VALUE} & {input: #C & _secret}
typed: ${VALUE} & {input: _secret & {[string]: string}}
whole: ${VALUE} & _secret
meta: ${VALUE} & _meta
out: pravo.#Output & {value: 1} & _secret
plain: ${VALUE} & {input: #C & {"open": 1}}`);
  const errors = await root.exits(6, "plan", "--json");
  expect(errors).not.toContain("zq7x");
  for (const line of [
    "closed: input.(sensitive): field not allowed",
    "typed: input.(sensitive): conflicting values",
    "whole: std_value has no attribute (sensitive)",
    "meta: std_value takes no (sensitive)",
    "out: (sensitive): field not allowed",
    "plain: input.open: field not allowed",
  ])
    expect(errors).toContain(line);

  declare("loose: #C & _secret");
  expect(await root.exits(6, "plan")).toContain("loose: (sensitive): field not allowed");
  declare(`v: ${VALUE} & {input: 1}\nw: v & _secret`);
  expect(await root.exits(6, "plan")).toContain("cannot set (sensitive);");
});

import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { follow } from "../support/manual.ts";

test("the examples of the manual do what it says", async () => {
  const root = new Sandbox({ "policies/plans/.keep": "" });
  expect(await follow("docs/policies.md", root)).toBeGreaterThan(8);
});

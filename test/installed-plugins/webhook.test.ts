import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packExample } from "./packages.ts";

test("the webhook passes its own tests, against a receiver on this machine", () => {
  const example = packExample("webhook");
  onTestFinished(() => rmSync(example.folder, { recursive: true, force: true }));
  expect(example.test()).toBe(9);
});

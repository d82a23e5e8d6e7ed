import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packExample } from "./packages.ts";

test("the P-256 suite passes every clause of the Crypto contract", () => {
  const example = packExample("p256");
  onTestFinished(() => rmSync(example.folder, { recursive: true, force: true }));
  expect(example.test()).toBe(12);
});

import { expect, test } from "vitest";
import { diff } from "../../../kernel/index.ts";

test("a changed element is paired with the one most like it, not with the one at its place", () => {
  const rule = (port: number, name: string, cidr: string) => ({ port, name, cidr, protocol: "tcp" });
  const before = [rule(22, "ssh", "10.0.0.0/8"), rule(443, "web", "10.0.0.0/8")];
  const after = [rule(443, "web", "0.0.0.0/0"), rule(53, "dns", "10.1.0.0/16")];
  expect(diff({ value: before, sensitive: [] }, { value: after, sensitive: [] })).toMatchObject({
    elements: [{ change: "remove" }, { change: "update" }, { change: "add" }],
  });
});

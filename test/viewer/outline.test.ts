import { expect, test } from "vitest";
import { Outline } from "../../bin/viewer/views/outline.ts";
import { isUnder, parseAddress } from "../../plugins/cue/spec/addresses.ts";
import { addresses as hcl } from "../../plugins/terraform/spec/addresses.ts";

const cue = { parse: parseAddress, isUnder, examples: "" };

function treeOf(addresses, addressing) {
  const outline = new Outline(addresses, addressing);
  const entriesOf = (group?) =>
    outline
      .entriesOf(group)
      .map((entry) =>
        typeof entry === "string" ? entry : { [`${entry.address} ${entry.size}`]: entriesOf(entry.address) },
      );
  return entriesOf();
}

test("CUE is grouped by struct and list, and never inside a quoted name", () => {
  expect(
    treeOf(['"a.b"', '"a.c"', "one.lone.db", "web.ips[0]", "web.ips[1]", "web.sg", "web2"], cue),
  ).toEqual([
    '"a.b"',
    '"a.c"',
    "one.lone.db",
    { "web 3": [{ "web.ips 2": ["web.ips[0]", "web.ips[1]"] }, "web.sg"] },
    "web2",
  ]);
});

test("HCL is grouped by module and by block, and never by type", () => {
  const [eu, us] = ['module.app["eu.1"]', 'module.app["eu.2"]'];
  const addresses = ["t.a", "t.b", "t.b[0]", "t.b[1]", `${eu}.t.a`, `${eu}.t.b`, `${us}.module.db.t.a`];
  expect(treeOf(addresses, hcl)).toEqual([
    "t.a",
    "t.b",
    { "t.b 2": ["t.b[0]", "t.b[1]"] },
    { "module.app 3": [{ [`${eu} 2`]: [`${eu}.t.a`, `${eu}.t.b`] }, `${us}.module.db.t.a`] },
  ]);
});

test("a group that holds everything is not folded", () => {
  expect(treeOf(["all.a", "all.b"], cue)).toEqual(["all.a", "all.b"]);
  expect(treeOf([], cue)).toEqual([]);
});

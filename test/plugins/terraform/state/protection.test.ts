import { expect, test } from "vitest";
import { describeWith } from "../../../support/tools.ts";
import { block, Estate, stateOf, trigger } from "./support.ts";

const KEPT = { skip_destroy: true };
const kept = (id: string, more = {}) => trigger(id, { n: "1" }, { ...KEPT, ...more });
const objectsIn = ({ resources }: { resources: { instances: { attributes: { id: string } }[] }[] }) =>
  resources.flatMap(({ instances }) => instances.map((each) => [each.attributes.id, "skip_destroy" in each]));

describeWith(["providers"], "what OpenTofu would keep", () => {
  test("is not destroyed, replaced or removed, and an export says so until the protection is lifted", async () => {
    const root = new Estate({
      "in.tfstate": stateOf([
        block("null_resource.a", [kept("1")]),
        block("null_resource.b", [trigger("2")]),
      ]),
    });
    expect(await root.ok("state", "import-tfstate", "in.tfstate")).toMatch(
      /have prevent_destroy:\s+null_resource\.a\n/,
    );
    expect(await root.exits(1, "destroy", "--auto-approve")).toContain("it has prevent_destroy");

    const spec = root.read("imported.cue");
    root.edit("imported.cue", 'n: "1"', 'n: "2"');
    await expect(root.changes()).rejects.toThrow("would replace it, but it has prevent_destroy");
    root.write("imported.cue", spec.slice(0, spec.indexOf("null_resource: a")));
    await expect(root.changes()).rejects.toThrow("would destroy it, but it has prevent_destroy");

    root.write("imported.cue", spec);
    await root.applyAll();
    expect(objectsIn(await root.export())).toEqual([
      ["1", true],
      ["2", false],
    ]);
    root.edit("imported.cue", "prevent_destroy: true", "prevent_destroy: false");
    await root.applyAll();
    expect(objectsIn(await root.export())).toEqual([
      ["1", false],
      ["2", false],
    ]);
  });

  test("is left alone when it is deposed or tainted", async () => {
    const root = new Estate();
    const old = { deposed: "0000aaaa" };
    const report = await root.import(
      stateOf([
        block("null_resource.a", [kept("1"), trigger("10", null, old)]),
        block("null_resource.b", [trigger("2"), kept("20", old)]),
        block("null_resource.c", [kept("30", old)]),
        block("null_resource.d", [kept("4", { status: "tainted" })]),
      ]),
    );
    expect(report).toMatchObject({
      deposed: [],
      deposed_left_out: ["a", "b", "c"].map((n) => `null_resource.${n}`),
    });
    await expect(root.changes()).rejects.toThrow("null_resource.d: the plan would replace it");
    await root.ok("state", "rm", "null_resource.d");
    expect(await root.changes()).toEqual(["create null_resource.d"]);
  });

  test("a field that pravo does not know is named, and an output stays deprecated", async () => {
    const root = new Estate();
    const outputs = { x: { value: 1, type: "number", deprecated: "Use y." } };
    await root.import(
      stateOf(
        [
          block("null_resource.a", [trigger("1", null, { retain: true, idle: false })]),
          block("random_password.once", [{ attributes: null }], { mode: "ephemeral" }),
        ],
        outputs,
      ),
    );
    expect(root.warnings).toEqual([expect.stringMatching(/has not kept: retain$/)]);
    expect((await root.export()).outputs).toEqual(outputs);
  });
});

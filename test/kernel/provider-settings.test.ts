import { expect, test } from "vitest";
import { applyPlan, builtInPlugins, inMemory, Kernel, makePlan } from "../../index.ts";
import { Sandbox } from "../support/cli.ts";
import { Cloud, SCHEMAS, SOURCE } from "./rig/cloud.ts";

const specOf = (host: string, things: string) => `package sites

import (
	"pravo.dev/providers/pravo/std"
	"pravo.dev/providers/${SOURCE}"
)

$std: std.#Provider
site: $std.#Resource.std_value & {input: "old"}
$cloud: cloud.#Provider & {host: ${host}}
for n in [${things}] {"t\\(n)": $cloud.#Resource.thing & {name: "t\\(n)"}}
`;

/** A provider whose `host` chooses one of two clouds. */
function twoSites(spec: string) {
  const root = new Sandbox({ "main.cue": spec });
  const sites = { old: new Cloud(), new: new Cloud() };
  const schemas = {
    ...SCHEMAS,
    settings: { version: 0, attributes: { host: { type: "string", required: true } } },
  };
  async function start() {
    let site;
    const forward = (method) => [method, (call) => site[method](call)];
    const configure = async ({ settings }) => void (site = sites[settings.host]);
    return { configure, ...Object.fromEntries(["read", "plan", "apply"].map(forward)) };
  }
  const plugin = {
    name: "sites",
    apiVersion: 1,
    apply: ({ providers }) => providers.register({ source: SOURCE, version: "1.0.0", schemas, start }),
  };
  const kernel = new Kernel([...builtInPlugins({ cacheDir: root.path("cache"), env: {} }), plugin]);
  const run = (job) => kernel.run({ root: root.dir, actor: "alice", command: "pravo", parallelism: 1 }, job);
  const apply = () => run(async (workspace) => applyPlan(workspace, inMemory(await makePlan(workspace))));
  return { root, sites, run, apply };
}

test.each(["site.output", "site.input"])(
  "objects are deleted where they are, though %s changes",
  async (host) => {
    const { root, sites, apply } = twoSites(specOf(host, "1, 2, 3"));
    await apply();
    root.write("main.cue", specOf(host, "").replace('"old"', '"new"'));
    await apply();
    expect(sites.old.objects.size).toBe(0);
    expect(sites.new.changes).toEqual([]);
  },
);

test("what is read with unapplied settings is neither marked nor forgotten", async () => {
  const { root, run, apply } = twoSites(specOf('"old"', "1"));
  await apply();
  root.write("main.cue", specOf('"new"', "1"));
  expect(await run(makePlan)).toMatchObject({
    summary: { add: 1 },
    warnings: [{ address: "t1", next: expect.stringContaining("leaves the old object unmanaged") }],
  });
  expect(root.exists("pravo.state/marks")).toBe(false);

  root.write("main.cue", specOf('"new"', ""));
  await expect(apply()).rejects.toThrow("t1: it seems gone, but was looked for with other provider settings");
});

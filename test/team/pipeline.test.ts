import fc from "fast-check";
import { expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { approvePlan } from "../../plugins/approvals/commands.ts";
import { nacl } from "../../plugins/crypto-nacl/suite.ts";
import { builtInPlugins } from "../../plugins/index.ts";
import { addMember, sealState } from "../../plugins/sealing/commands/members.ts";
import { createIdentity, requireIdentity } from "../../plugins/sealing/identity/index.ts";
import { Sandbox } from "../support/cli.ts";
import { readHistory } from "../support/transactions.ts";

const NAMES = ["a", "b", "c", "d", "e"];

/** Every pull request adds to the one file. That of `c` also changes the suffix, which only `f` uses. */
const ROOTS = [
  {
    file: "main.cue",
    head: (suffix: string) =>
      `package main\nimport "pravo.dev/providers/pravo/std"\n$std: std.#Provider\n_suffix: "${suffix}"\n`,
    pair: (name: string) => `${name}: $std.#Resource.std_value & {input: "${name}"}
${name}_reader: $std.#Resource.std_value & {input: "\\(${name}.id)-\\(${name === "f" ? "_suffix" : 1})"}\n`,
    addressOf: (name: string) => name,
  },
  {
    file: "main.tf",
    head: (suffix: string) => `locals { suffix = "${suffix}" }\n`,
    pair: (name: string) => `resource "terraform_data" "${name}" { input = "${name}" }
resource "terraform_data" "${name}_reader" {
  input = "\${terraform_data.${name}.id}-\${${name === "f" ? "local.suffix" : 1}}"
}\n`,
    addressOf: (name: string) => `terraform_data.${name}`,
  },
];

const fourEyes: pravo.Plugin = {
  name: "four-eyes",
  apiVersion: 1,
  apply: ({ hooks }) => hooks.beforeApply.tap("four-eyes", (it) => it.requireApprovals({ count: 1 })),
};

/** A sealed state with the members of docs/pipeline.md, each of whom runs in this process. */
async function pipeline({ file, head, pair }: (typeof ROOTS)[number]) {
  const sandbox = new Sandbox();
  const sourceOf = (name: string) => ({ configDir: sandbox.path(`keys/${name}`), env: {} });
  const checkOut = (names: readonly string[]) =>
    sandbox.write(`root/${file}`, head(names.includes("c") ? "new" : "old") + names.map(pair).join(""));
  const as = <T>(actor: string, job: (workspace: pravo.Workspace) => Promise<T>) => {
    const plugins = builtInPlugins({ cacheDir: sandbox.path("cache"), env: {}, identity: sourceOf(actor) });
    return new pravo.Kernel([...plugins, fourEyes]).run(
      { root: sandbox.path("root"), actor, command: "ci" },
      job,
    );
  };

  const roles = { alice: "admin", bob: "writer", planner: "reader", applier: "applier" } as const;
  const suite = { name: "nacl", load: async () => nacl };
  checkOut([]);
  for (const [name, role] of Object.entries(roles)) {
    await createIdentity(sourceOf(name), { name, suites: [suite], isLocked: false });
    const key = await (await requireIdentity(sourceOf(name), "failed")).publicKey(suite);
    if (role === "admin") await as(name, (workspace) => pravo.initialise(workspace, {}));
    await as("alice", (workspace) =>
      role === "admin" ? sealState(workspace) : addMember(workspace, { name, key, role }),
    );
  }

  return {
    as,
    checkOut,
    store: (label: string) =>
      as("planner", async (root) =>
        pravo.storePlan(root, await pravo.makePlan(root), { label, for: "alice" }),
      ),
    approve: (id: string) =>
      as("bob", async (root) => approvePlan(root, await pravo.openStoredPlan(root, id))),
    apply: (label: string) =>
      as("applier", async (root) => {
        const stored = await pravo.openLabelledPlan(root, label);
        return pravo.applyPlan(root.pinnedTo(stored.plan.inputs), stored, { replan: true });
      }),
  };
}

const orders = fc.sample(fc.shuffledSubarray(NAMES, { minLength: 5 }), { seed: 24, numRuns: 4 });

// A job that lags finds later merges on main, which are not applied yet.
test.each(
  ROOTS.flatMap((root, at) =>
    [0, 4].map((lag) => ({ ...root, lag, order: orders[2 * at + Math.sign(lag)] })),
  ),
)("five approved pull requests to $file apply in the order $order, with a lag of $lag", async (root) => {
  const { order, lag, addressOf } = root;
  const { as, checkOut, store, approve, apply } = await pipeline(root);
  const ids = new Map<string, string>();
  for (const name of [...NAMES, "f"]) {
    checkOut([name]);
    const { id } = await store(name);
    if (name === "a") await expect(apply(name)).rejects.toMatchObject({ failure: "refused" });
    await approve(id);
    ids.set(name, id);
  }

  for (const [at, name] of order.entries()) {
    checkOut(order.slice(0, at + 1 + lag));
    expect((await apply(name)).applied).toMatchObject({ add: 2 });
  }
  expect((await as("bob", (workspace) => pravo.makePlan(workspace))).changes).toEqual([]);
  const applies = (await as("bob", readHistory)).flatMap(({ begin }) => (begin?.plan ? begin : []));
  expect(applies).toMatchObject(order.map((name) => ({ plan: ids.get(name), approvers: ["bob"] })));

  checkOut([...order, "f"]);
  await expect(apply("f")).rejects.toMatchObject({
    failure: "stale",
    diagnostics: [
      {
        detail: `- ${addressOf("f_reader")}: its input input is unknown until apply, and what it is computed from has changed`,
      },
    ],
  });
  expect(await as("bob", pravo.listResources)).toHaveLength(10);
});

import { expect, test } from "vitest";
import type { Plan } from "../../kernel/host.ts";
import { ensure } from "../../kernel/model/collections.ts";
import { renamed, thing } from "./rig/blueprint.ts";
import type { Gate } from "./rig/steps.ts";
import { Team } from "./rig/team.ts";

/** Each member has a folder that remembers, and no version control. */
function teamWithFolders() {
  const team = new Team();
  const folders = new Map<string, Set<string>>();
  team.plugins.push({
    name: "folders",
    apiVersion: 1,
    apply: ({ checkouts }) =>
      checkouts.register({
        open(root) {
          const notes = ensure(folders, root, () => new Set());
          return {
            commit: async () => undefined,
            kinship: () => expect.unreachable(),
            visit: () => expect.unreachable(),
            recall: async () => new Set(notes),
            remember: async (added) => added.forEach((note) => notes.add(note)),
          };
        },
      }),
  });
  return team;
}

const undone = ({ undoes }: Plan) =>
  undoes.map(({ effect, address, actor, standing }) => `${effect} ${address} of ${actor}: ${standing}`);

test("a plan reads one log entry for each transaction that it undoes, however long the log is", async () => {
  const team = teamWithFolders();
  const stale = { actor: "bob", spec: { net: thing({ size: 0 }) } };
  await team.apply(stale);
  for (let size = 1; size <= 30; size++)
    await team.apply({ spec: { net: thing({ size }), db: thing(), dns: thing() } });

  const asked: string[] = [];
  const gate: Gate = ({ call, target }, perform) => {
    if (target.startsWith("log/")) asked.push(`${call} ${target}`);
    return perform();
  };
  await team.plan({ spec: { net: thing({ size: 31 }), db: thing(), dns: thing() }, gate });
  const anyway = asked.splice(0);
  expect(undone(await team.plan({ ...stale, gate })).sort()).toEqual([
    "destroy db of alice: never-held",
    "destroy dns of alice: never-held",
    "revert net of alice: never-held",
  ]);
  expect(asked.filter((call) => !anyway.includes(call)).sort()).toEqual([
    "get log/0000000003.json",
    "get log/0000000061.json",
  ]);
});

test("a new declaration undoes nothing, and a change that failed is not one to undo", async () => {
  const team = teamWithFolders();
  await team.apply({ actor: "bob", spec: { net: thing({ size: 1 }) } });
  await team.apply({ spec: { net: thing({ size: 2 }) } });
  expect(undone(await team.plan({ actor: "bob", spec: { net: thing({ size: 3 }) } }))).toEqual([]);

  const gate: Gate = ({ call }, perform) => (call === "update" ? Promise.reject(new Error("no")) : perform());
  await expect(team.apply({ actor: "carol", spec: { net: thing({ size: 4 }) }, gate })).rejects.toThrow("no");
  expect(undone(await team.plan({ actor: "bob", spec: { net: thing({ size: 1 }) } }))).toEqual([
    "revert net of alice: never-held",
  ]);
});

test("a folder from before a move is behind it", async () => {
  const team = teamWithFolders();
  const stale = { actor: "bob", spec: { net: thing() } };
  await team.apply(stale);
  await team.apply({ spec: renamed(stale.spec, "net", "vpc") });
  expect(undone(await team.plan(stale)).sort()).toEqual([
    "destroy vpc of alice: never-held",
    "restore net of alice: never-held",
  ]);
});

import { expect, test } from "vitest";
import { requireSameDeclaration, type Declared } from "../../kernel/applying/agreement.ts";
import type { Address } from "../../kernel/host.ts";
import type { Declaration } from "../../kernel/planning/declaration.ts";
import { lookup, thing } from "./rig/blueprint.ts";
import { Team } from "./rig/team.ts";

/** Like a provider on the older SDK, it plans to keep the etag, and then returns a new one. */
function misplanEtag({ cloud }: Team) {
  const plan = cloud.plan.bind(cloud);
  cloud.plan = async (call) => {
    const proposal = await plan(call);
    const etag = call.prior?.attributes.etag ?? null;
    return proposal.action === "update" && call.config?.name === "net"
      ? { ...proposal, after: { ...proposal.after, etag } }
      : proposal;
  };
}

test("a deferred data source is read with what came out, and not with what was planned", async () => {
  const specOf = (size: number) => ({
    net: thing({ size }),
    first: lookup("@net.etag"),
    second: lookup("@first.key"),
    dns: thing({ links: ["@first.id", "@second.id"] }),
  });
  const team = await Team.applied(specOf(1));
  misplanEtag(team);
  expect(await team.apply({ spec: specOf(2) })).toMatchObject({ applied: { change: 2 }, left: 0 });
  expect(team.cloud.named("dns")).toMatchObject([{ links: ["found-etag-3", "found-etag-3"] }]);
  expect((await team.plan({ spec: specOf(2), full: true })).changes).toEqual([]);
});

test("a resource is never given an input other than the one that was shown", async () => {
  const specOf = (size: number) => ({ net: thing({ size }), dns: thing({ size, links: ["@net.etag"] }) });
  const team = await Team.applied(specOf(1));
  misplanEtag(team);
  await expect(team.apply({ spec: specOf(2) })).rejects.toThrow("its input links[0] is no longer what");
  expect(team.cloud.named("dns")).toMatchObject([{ size: 1 }]);
});

test("a deferred data source is not read with another secret", () => {
  const sensitive = [["token"]];
  const config = { value: { key: "a", token: "one" }, sensitive, unknown: [] };
  const change = { address: "found" as Address, action: "read", reads: [], config } as unknown as Declared;
  const declared = (value: object) => ({ reads: [], shown: { value, sensitive } }) as unknown as Declaration;
  requireSameDeclaration(change, declared({ key: "b", token: "one" }));
  expect(() => requireSameDeclaration(change, declared({ key: "b", token: "two" }))).toThrow(
    "its input token is no longer what the plan showed",
  );
});

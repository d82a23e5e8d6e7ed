import * as pravo from "../../../kernel/host.ts";
import { digestOf } from "../../../kernel/model/digest.ts";
import type { Approvals } from "../../../kernel/ports/hooks.ts";
import { approvePlan, describePlans, unapprovePlan } from "../../../plugins/approvals/commands.ts";
import { approvals } from "../../../plugins/approvals/index.ts";
import { sealState } from "../../../plugins/sealing/commands/members.ts";
import { Crew, refused } from "../../plugins/sealing/crew.ts";
import { thing } from "./blueprint.ts";
import type { Run } from "./team.ts";

/** Alice is the admin, bob and carol are writers, and a tap asks for `required`. Mallory has only an identity. */
export async function crewNeeding(...required: Approvals[]) {
  const crew = await Crew.unsealed({ net: thing() });
  await crew.run(sealState);
  await crew.add("bob", "writer");
  await crew.add("carol", "writer");
  crew.plugins.push(approvals);
  crew.tap("rule", ({ beforeApply }) =>
    beforeApply.tap("rule", ({ requireApprovals }) => required.forEach((needed) => requireApprovals(needed))),
  );

  const stored = async (id: string) => JSON.parse(await crew.plaintext(`plans/${id}.plan.json`));
  const put = (key: string, text: string) =>
    crew.run(async (root) => (await root.state()).store.put(key, Buffer.from(text), "absent"));
  const signed = (actor: string, purpose: string, message: string) =>
    crew.run(async (root) => (await root.trust())?.sign(purpose, message), { actor });

  return Object.assign(crew, {
    put,
    approve: (id: string, actor: string) =>
      crew.run(async (root) => approvePlan(root, await pravo.openStoredPlan(root, id)), { actor }),
    unapprove: (id: string, actor: string, run?: Run) =>
      crew.run(async (root) => unapprovePlan(root, await pravo.openStoredPlan(root, id)), { actor, ...run }),
    described: () => crew.run(async (root) => describePlans(root, await pravo.listPlans(root))),
    has: (held: string, id: string) => refused(crew.applyStored(id), "refused", `this plan has ${held},`),

    /** As a client that checks nothing would. Without `time`, it is what the first release wrote. */
    async signAnyway(id: string, actor: string, time?: string) {
      const { digest, plan } = await stored(id);
      const signature = await signed(actor, "approval", `${digest} ${plan.expires}`);
      const dated = time && {
        time,
        signature: await signed(actor, "approval time", `${digest} ${plan.expires} ${time}`),
      };
      const approval = { format: 1, key: (await crew.suiteOf(actor)).me, signature, dated };
      await put(`plugins/approvals/${id}/${crew.keys().length}.json`, JSON.stringify(approval));
    },

    /** Stores an edited copy of a plan, with a digest and a signature to match, and gives its id. */
    async storeCopy(id: string, edit: object, actor: string) {
      const plan = { ...(await stored(id)).plan, ...edit };
      const digest = digestOf(plan);
      const copy = `plan-${digest.slice(0, 8)}`;
      const signature = await signed(actor, "plan", digest);
      await put(`plans/${copy}.plan.json`, JSON.stringify({ format: 1, digest, plan, signature }));
      await put(`plans/${copy}.meta.json`, await crew.plaintext(`plans/${id}.meta.json`));
      return copy;
    },
  });
}

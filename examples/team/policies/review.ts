import { definePolicy } from "pravo/policy";

export default definePolicy({
  name: "review",
  description: "Every change needs an approval, and a destroy in prod or the network needs two",
  beforeApply({ plan, context, requireApprovals }) {
    if (plan.changes.length === 0) return;
    // By its state and not its folder, which a pull request could rename.
    const isCritical = /\/(prod|network)\/?$/.test(context.state);
    requireApprovals({ count: isCritical && plan.summary.destroy > 0 ? 2 : 1, role: "writer" });
  },
});

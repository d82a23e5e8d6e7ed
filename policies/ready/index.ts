// The `pravo/policies` entry. Each function takes options and gives a policy, to be a file's default export.
export { approveDestroys } from "./approve-destroys.ts";
export { blastRadius } from "./blast-radius.ts";
export { budget } from "./budget.ts";
export { changeFreeze } from "./change-freeze.ts";
export { forbidRelation } from "./forbid-relation.ts";
export { keepPlans } from "./keep-plans.ts";
export { noInterruptedCreate } from "./no-interrupted-create.ts";
export { noOpenIngress } from "./no-open-ingress.ts";
export { noOverlap } from "./no-overlap.ts";
export { noProvisioners } from "./no-provisioners.ts";
export { protectTypes } from "./protect-types.ts";
export { requiredTags } from "./required-tags.ts";
export { waive } from "./waive.ts";

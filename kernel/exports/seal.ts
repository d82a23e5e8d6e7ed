export type * from "../ports/sealer.ts";
export { holds, requireRole, ROLES, type Member, type Role, type Trust } from "../ports/trust.ts";

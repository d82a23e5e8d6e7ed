export { sha256 } from "../model/digest.ts";
export * from "../operations/sealing.ts";
export type * from "../ports/sealer.ts";
export { holds, requireRole, ROLES, type Member, type Role, type Trust } from "../ports/trust.ts";
export { roleToWrite } from "../state/keys.ts";

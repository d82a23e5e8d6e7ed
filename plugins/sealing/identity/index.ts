export { createIdentity, findIdentity, requireIdentity } from "./files.ts";
export type { Identity, IdentitySource } from "./identity.ts";
export { formatKey, parseKey } from "./key-text.ts";

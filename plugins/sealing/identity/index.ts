export { createIdentity, findIdentity, requireIdentity } from "./files.ts";
export type { Identity, IdentitySource } from "./identity.ts";
export { formatKey, joinKeys, parseKey, suiteOf } from "./key-text.ts";

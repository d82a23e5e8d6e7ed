// What a plugin may import: the ports, and the model that they are written in.

export type { Address } from "./model/address.ts";
export { ensure, entryOf } from "./model/collections.ts";
export type { Commit } from "./model/commit.ts";
export { messageOf, PravoError, type Diagnostic, type Failure, type Position } from "./model/diagnostics.ts";
export { digestOf, printOf, sha256 } from "./model/digest.ts";
export { describeAge, parseDuration } from "./model/duration.ts";
export * from "./model/format.ts";
export { describeCycle } from "./model/cycle.ts";
export { cycles, reachable, reversed } from "./model/graph.ts";
export { withParts } from "./model/merging.ts";
export { parseJson, toJson } from "./model/json.ts";
export { ExactNumber, parseNumber } from "./model/number.ts";
export { formatPath, parsePath } from "./model/path.ts";
export type { CheckResult } from "./model/plan/checks.ts";
export type { ChangeDocument, PlanDocument } from "./model/plan/documents.ts";
export type { Carried } from "./model/plan/plan.ts";
export { byFirstStep, coversWhole } from "./model/planned.ts";
export type { Output, RemoteObject } from "./model/record.ts";
export type {
  Attribute,
  Block,
  Mode,
  Nested,
  ProviderSchemas,
  Schema,
  Type,
  Typings,
} from "./model/schema.ts";
export { marksOf, marksWhere, partAt, secretPaths, secretsOf } from "./model/secrets/sensitivity.ts";
export { canonicalSet } from "./model/sets.ts";
export { suggest } from "./model/suggest.ts";
export { attributeOf, holdsOneObject, isNested, isSet, typeOfObject, typeOfPart } from "./model/types.ts";
export * from "./model/value.ts";
export { looksAlike } from "./model/names.ts";
export { count, listSome, shellWord } from "./model/words.ts";

export type { Kinship } from "./ports/checkout.ts";
export { KEY_BYTES, type Crypto, type CryptoSuite, type KeyPair, type PublicKey } from "./ports/crypto.ts";
export type { KeyHolder, SeedOwner } from "./ports/key-holder.ts";
export type * from "./ports/custody.ts";
export type { EstateProvider, EstateReader, EstateResource } from "./ports/estate.ts";
export type { Fingerprinter, Unknown } from "./ports/fingerprints.ts";
export type { ChangeReview, HookSubjects, Voice } from "./ports/hooks.ts";
export { logKey, PLANS, roleToWrite } from "./ports/keys.ts";
export type { Addressing, Habits, Language, Spelling, Term } from "./ports/language.ts";
export type {
  ChangeResult,
  Happening,
  ObserverSubjects,
  Outlook,
  StateEvent,
  TransactionReport,
} from "./ports/observers.ts";
export type { Plugin, PluginHost } from "./ports/plugin.ts";
export type * from "./ports/provider.ts";
export type * from "./ports/provisioner.ts";
export * from "./ports/rules.ts";
export type { Act, Head, LogMemory, Seal, SealContext, SealedStore, Sealer } from "./ports/sealer.ts";
export * from "./ports/spec.ts";
export * from "./ports/store.ts";
export * from "./ports/trust.ts";

// The `pravo` entry. All of it keeps working in every later release, so it stays small.

export { builtInPlugins } from "./plugins/index.ts";

// Running the engine.
export {
  applyPlan,
  inMemory,
  initialise,
  Kernel,
  makePlan,
  planDocument,
  requireUpToDate,
  reviewPlan,
} from "./kernel/host.ts";
export type {
  ApplyOptions,
  ApplyResult,
  PlanDocument,
  PlanOptions,
  RunEvent,
  WorkspaceOptions,
} from "./kernel/host.ts";

// Writing a plugin. An installed one finds the same values in `kernel.lib`, and those for languages too.
export { ExactNumber, parseNumber, PravoError, UNKNOWN, VersionConflict } from "./kernel/host.ts";
export type {
  Attributes,
  ChangeResult,
  Crypto,
  CryptoSuite,
  Diagnostic,
  KeyHolder,
  Plugin,
  PluginHost,
  Provider,
  ProviderPackage,
  Provisioner,
  Schema,
  SeedOwner,
  StateEvent,
  StepContext,
  Store,
  StoreBackend,
  TransactionReport,
  Value,
  Version,
} from "./kernel/host.ts";

// Writing a language.
export type {
  Address,
  Addressing,
  Attribute,
  Block,
  Deferred,
  Evaluated,
  Evaluation,
  Language,
  Lifecycle,
  Marked,
  Path,
  Position,
  ProviderNode,
  ProviderRequirement,
  ProvisionerStep,
  Settings,
  Spec,
  SpecNode,
  SpecRequest,
  Spelling,
  Term,
  Type,
} from "./kernel/host.ts";

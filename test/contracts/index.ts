// `pravo/testing`: the suites that every implementation of a port runs, under any test runner.

export { cryptoContract } from "./crypto.ts";
export { keyHolderContract } from "./key-holder.ts";
export type { LanguageExample } from "./language-example.ts";
export { languageContract } from "./language.ts";
export { providerContract, type ProviderExample } from "./provider.ts";
export { storeContract, type TestFunction } from "./store.ts";

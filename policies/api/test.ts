// The `pravo/policy/test` entry, for the files that `pravo policy test` runs.
import { tests } from "../runtime/tests.ts";

export { assertAllowed, assertDenied, assertEqual } from "./assertions.ts";
export { unknown } from "./drafts.ts";
export { judge, type Verdict } from "./judge.ts";
export type { ChangeDraft, Scene } from "./scene.ts";
export type { ResourceDraft } from "./scene-estate.ts";

export function test(name: string, body: () => unknown): void {
  tests.push({ name, body });
}

// What crosses into the sandbox and out of it, always as JSON text.
import type { Approvals, Context, Estate, Hook } from "../api/types.ts";

/** The modules of a policy are named by this and a number, by which a stack shows which frames are its own. */
export const OWN_MODULE = "policy-module:";

/** A change, an output or a resource. Most policies read only the `head` of most, so the whole stays JSON text until needed. */
export interface Packed {
  readonly head: Readonly<Partial<Record<"addr" | "name" | "type" | "action", string>>>;
  readonly text: string;
}

export interface Question {
  readonly hook: Hook;
  readonly context: Context;
  /** The data of the hook's event, less the changes and outputs of a plan. */
  readonly subject: { readonly plan?: object; readonly [field: string]: unknown };
  readonly changes?: readonly Packed[];
  readonly outputs?: readonly Packed[];
}

/** Each `text` has a line to itself, and so is neither escaped nor scanned. */
export function encodeQuestion({ changes = [], outputs = [], ...rest }: Question): string {
  const all = [...changes, ...outputs];
  const header = [rest, changes.length, all.map(({ head }) => head)];
  return [JSON.stringify(header), ...all.map(({ text }) => text)].join("\n");
}

export function decodeQuestion(encoded: string): Question {
  const lines = encoded.split("\n");
  const [rest, changes, heads] = JSON.parse(lines[0] ?? "") as [Question, number, Packed["head"][]];
  const all = heads.map((head, i) => ({ head, text: lines[i + 1] ?? "" }));
  return { ...rest, changes: all.slice(0, changes), outputs: all.slice(changes) };
}

export interface Query {
  readonly method: keyof Estate;
  readonly subject: string;
}

/** For each query, the resources that answer it, laid out like a question. */
export function encodeAnswers(answers: readonly (readonly Packed[])[]): string {
  const heads = answers.map((found) => found.map(({ head }) => head));
  return [JSON.stringify(heads), ...answers.flat().map(({ text }) => text)].join("\n");
}

export function decodeAnswers(encoded: string): Packed[][] {
  const lines = encoded.split("\n");
  let line = 0;
  const heads = JSON.parse(lines[0] ?? "") as Packed["head"][][];
  return heads.map((found) => found.map((head) => ({ head, text: lines[++line] ?? "" })));
}

/** In `eachChange`, `about` is the index of the change. */
export type Statement = { readonly about?: number } & (
  | { readonly kind: "warn" | "deny" | "keep" | "failed" | "undecided"; readonly message: string }
  /** The policy has taken that from its event. */
  | { readonly kind: "estate" }
  | { readonly kind: "wait"; readonly milliseconds: number }
  | { readonly kind: "approvals"; readonly approvals: Approvals }
);

export interface Description {
  readonly name: string;
  readonly description: string;
  readonly hooks: readonly Hook[];
}

/** What can be asked of a loaded module, and the answer to each. */
export interface Calls {
  describe: Description;
  /** Takes an encoded question. */
  consult: readonly Statement[];
  listTests: readonly string[];
  /** Takes the index of a test. */
  runTest: null;
}

/** An `error` completes a sentence whose subject is the policy. */
export type Reply<T> = { readonly answer: T } | { readonly error: string };

/** In place of a reply: the policy waits for these. The call `RESUME` takes their encoded answers. */
export interface Pause {
  readonly queries: readonly Query[];
}

export const RESUME = "resume";

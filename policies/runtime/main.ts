// The first module of every isolate, and the only one that the host talks to.
import { replaceClock } from "./clock.ts";
import { consult } from "./consult.ts";
import { describeError } from "./errors.ts";
import { decodeAnswers, decodeQuestion, RESUME } from "./protocol.ts";
import type { Calls, Packed, Query, Reply, Statement } from "./protocol.ts";
import { checkPolicy, HOOKS } from "./shape.ts";
import { tests } from "./tests.ts";

// Without these, only promises can defer work, and the isolate runs all of those before it returns.
for (const name of ["WebAssembly", "Atomics", "SharedArrayBuffer", "FinalizationRegistry", "WeakRef"]) {
  Reflect.deleteProperty(globalThis, name);
}
replaceClock();
Error.stackTraceLimit = 30;

let exported: { readonly default?: unknown } | undefined;
let statements: Statement[] = [];
let reply: Reply<unknown> | undefined;
/** The queries that the host is to answer next. */
let waiting: { readonly query: Query; readonly resolve: (found: readonly Packed[]) => void }[] = [];

/** Called once the user's module has run to its end. */
export function adopt(namespace: object): void {
  exported = namespace;
}

function policy() {
  if (exported && "default" in exported) return checkPolicy(exported.default);
  throw new Error("it has no default export. Export a policy, or move a helper into a subfolder");
}

const calls: { [Name in keyof Calls]: (ask: string) => Promise<Calls[Name]> } = {
  describe() {
    const { name, description = "", ...hooks } = policy();
    return Promise.resolve({ name, description, hooks: HOOKS.filter((hook) => hook in hooks) });
  },
  async consult(question) {
    const own: Statement[] = (statements = []);
    const late: Statement = { kind: "failed", message: "used what an earlier hook was given" };
    await consult(
      policy(),
      decodeQuestion(question),
      (statement) => statements.push(statements === own ? statement : late),
      (query) => new Promise((resolve) => waiting.push({ query, resolve })),
    );
    return own;
  },
  listTests: () => Promise.resolve(tests.map(({ name }) => name)),
  async runTest(index) {
    await tests[Number(index)]?.body();
    return null;
  },
};

export function start(call: keyof Calls | typeof RESUME, ask: string): void {
  const asked = waiting;
  waiting = [];
  if (call === RESUME) {
    for (const [i, found] of decodeAnswers(ask).entries()) asked[i]?.resolve(found);
    return;
  }
  reply = undefined;
  if (!exported) return;
  void (async () => {
    try {
      reply = { answer: await calls[call](ask) };
    } catch (error) {
      reply = { error: `${call === "runTest" ? "failed" : "is not valid"}: ${describeError(error)}` };
    }
  })();
}

/** Comes after `start`, when nothing is left to run: so a denial counts even if the hook did not await it. */
export function finish(): string {
  if (waiting.length > 0) return JSON.stringify({ queries: waiting.map(({ query }) => query) });
  return JSON.stringify(reply ?? { error: "waits for a promise that never settles" });
}

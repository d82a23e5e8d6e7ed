// What the `policy` commands do.
import {
  announce,
  listSome,
  PravoError,
  requireRole,
  timestamp,
  type Workspace,
} from "../../../kernel/host.ts";
import { isSameCode, loadPolicies, type Loaded } from "../in-force.ts";
import { SandboxProcess, PolicyFailure } from "../sandbox-process.ts";
import type { Source } from "../messages.ts";
import { PLUGIN, readPushed, updatePushed, type Pushed, type Revision } from "../pushed.ts";
import { Sandbox } from "../sandbox.ts";
import { findPolicies, findSources, findTests } from "../sources.ts";

export interface Listed extends Pick<Loaded, "name" | "description" | "hooks"> {
  /** Null for a policy that only the state holds. */
  readonly file: string | null;
  readonly pushed: Pick<Pushed, "actor" | "time"> | null;
}

export async function listPolicies(workspace: Workspace): Promise<Listed[]> {
  const storage = await workspace.storageOf(PLUGIN);
  const sources = await findSources(workspace.options.root, await workspace.settings(), storage);
  const pushed = await readPushed(storage);
  return (await loadPolicies(new Sandbox(), sources)).map(({ name, description, hooks, source, ...code }) => {
    const copy = pushed.find((policy) => isSameCode(policy, code));
    const file = "folder" in source ? source.label : null;
    return { name, description, hooks, file, pushed: copy ? { actor: copy.actor, time: copy.time } : null };
  });
}

export interface PushResult {
  readonly name: string;
  readonly outcome: "added" | "updated" | "unchanged";
}

/** Adds or replaces by name, and removes nothing. Every policy must load. */
export async function pushPolicies(workspace: Workspace): Promise<PushResult[]> {
  requireRole(await workspace.trust(), "admin", "push policies");
  const sources = await findPolicies(workspace.options.root, (await workspace.settings()).policies);
  const policies = await loadPolicies(new Sandbox(), sources);
  requirePushable(policies);

  const by = await attributionOf(workspace);
  const { actor, time } = by;
  const outcomeOf = (policy: Loaded, current: readonly Pushed[]) => {
    const earlier = current.find(({ name }) => name === policy.name);
    return earlier ? (isSameCode(earlier, policy) ? "unchanged" : "updated") : "added";
  };
  await (await workspace.state()).prepareToWrite();
  const { before, changes } = await updatePushed(
    await workspace.storageOf(PLUGIN),
    (current) => {
      const changed = policies.filter((policy) => outcomeOf(policy, current) !== "unchanged");
      return [
        ...current.filter(({ name }) => !changed.some((policy) => policy.name === name)),
        ...changed.map(({ name, entry, files }) => ({ name, entry, files, actor, time })),
      ];
    },
    by,
  );
  announceChanges(workspace, changes);
  return policies.map((policy) => ({ name: policy.name, outcome: outcomeOf(policy, before) }));
}

function announceChanges(workspace: Workspace, changes: Revision["changes"]): void {
  for (const { outcome, ...policy } of changes)
    announce(workspace, () => ({ kind: `policy.${outcome as "added" | "updated" | "removed"}`, policy }));
}

async function attributionOf(workspace: Workspace) {
  const { actor, reason } = await workspace.authorOfAct();
  return { actor, time: timestamp(workspace.now()), reason };
}

function requirePushable(policies: readonly Loaded[]): void {
  if (policies.length === 0) {
    throw new PravoError("failed", {
      summary: "this root has no policy to push",
      next: "Write one in policies/, or name its folder in $settings.policies.",
    });
  }
  for (const policy of policies) {
    const namesakes = policies.filter(({ name }) => name === policy.name).map(({ source }) => source.label);
    if (namesakes.length === 1) continue;
    throw new PravoError("failed", {
      summary: `${namesakes.join(" and ")} have the same name, ${policy.name}`,
      next: "Give each a name of its own: the state keeps one policy for a name.",
    });
  }
}

/** Runs no policy, so that one that no longer loads can be removed. */
export async function removePolicy(workspace: Workspace, name: string): Promise<void> {
  requireRole(await workspace.trust(), "admin", "remove a pushed policy");
  const storage = await workspace.storageOf(PLUGIN);
  const names = (await readPushed(storage)).map((policy) => policy.name);
  if (!names.includes(name)) {
    throw new PravoError("failed", {
      summary: `the state holds no policy named ${name}`,
      next:
        names.length > 0 ? `It holds ${listSome(names)}.` : "To drop a policy of a folder, delete its file.",
    });
  }
  await (await workspace.state()).prepareToWrite();
  const { changes } = await updatePushed(
    storage,
    (current) => current.filter((policy) => policy.name !== name),
    await attributionOf(workspace),
  );
  announceChanges(workspace, changes);
}

export interface TestResult {
  readonly file: string;
  /** Null when the file itself is at fault. */
  readonly name: string | null;
  readonly failure: string | null;
}

/** Given `folders`, it needs no spec. */
export async function testPolicies(workspace: Workspace, folders?: readonly string[]): Promise<TestResult[]> {
  const sources = await findTests(workspace.options.root, folders ?? (await workspace.settings()).policies);
  if (sources.length === 0) {
    throw new PravoError("failed", {
      summary: "found no policy tests",
      next: "Put them beside the policies, in files named *.test.ts or *.test.js.",
    });
  }
  const child = new SandboxProcess();
  const results: TestResult[] = [];
  for (const source of sources) results.push(...(await runFile(child, source)));
  return results;
}

async function runFile(child: SandboxProcess, source: Source): Promise<TestResult[]> {
  const file = source.label;
  let names: readonly string[] = [];
  const unusable = await failureOf(async () => {
    await child.load(source);
    names = await child.call(file, "listTests");
  });
  if (names.length === 0) return [{ file, name: null, failure: unusable ?? "declares no test" }];

  const results: TestResult[] = [];
  for (const [index, name] of names.entries()) {
    const failure = await failureOf(async () => {
      // The test before may have taken the process with it.
      if (results.at(-1)?.failure) await child.load(source);
      await child.call(file, "runTest", String(index));
    });
    results.push({ file, name, failure });
  }
  return results;
}

async function failureOf(attempt: () => Promise<void>): Promise<string | null> {
  try {
    await attempt();
    return null;
  } catch (error) {
    if (error instanceof PolicyFailure) return error.problem;
    throw error;
  }
}

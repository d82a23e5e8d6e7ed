import { existsSync, statSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import {
  encodePlanFile,
  looksLikePlanId,
  messageOf,
  openStoredPlan,
  PravoError,
  sealPlanFile,
  unsealPlanFile,
  type Plan,
  type Progress,
  type SavedPlan,
  type Workspace,
} from "../kernel/host.ts";

/** A file of that name wins over a stored plan. */
export function namesStoredPlan(typed: string, path: string): boolean {
  return looksLikePlanId(typed) && !existsSync(path);
}

export function openPlan(workspace: Workspace, typed: string, path: string): Promise<SavedPlan> {
  return namesStoredPlan(typed, path)
    ? openStoredPlan(workspace, typed)
    : readPlanFile(workspace, typed, path);
}

export async function readPlanFile(workspace: Workspace, name: string, path: string): Promise<SavedPlan> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw unreadable(name, error);
  });
  // Terraform's plan files are zip archives.
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04")
    throw new PravoError("failed", {
      summary: `${name} is no plan of pravo's, and may be one of Terraform's`,
      next: 'Make one with "pravo plan --out FILE".',
    });
  // Progress that cannot be written back costs only the means to resume.
  const unsaved = (error: unknown) =>
    workspace.warn({ summary: `progress is not recorded: ${messageOf(error)}` });
  return unsealPlanFile(workspace, name, new TextDecoder().decode(bytes), (text) =>
    replaceFile(workspace, name, path, text).catch(unsaved),
  );
}

function unreadable(name: string, error: unknown): PravoError {
  const refuse = (summary: string, next: string) => new PravoError("failed", { summary, next });
  // What was meant for --var may be a secret.
  if (/^[\w-]+=/.test(name))
    return refuse(`${name.replace(/=.*/s, "=…")} is no plan file`, "To set a variable, put --var before it.");
  return refuse(
    `cannot read the plan file ${name}: ${messageOf(error)}`,
    /^[0-9a-f]{6,}$/i.test(name)
      ? `Did you mean plan-${name}?`
      : 'Give a file that "pravo plan --out" wrote, or the id of a stored plan.',
  );
}

/** It is encrypted if the state is sealed. */
export async function writePlanFile(
  workspace: Workspace,
  name: string,
  path: string,
  plan: Plan,
  progress?: Progress,
): Promise<void> {
  await replaceFile(workspace, name, path, await sealPlanFile(workspace, encodePlanFile(plan, progress)));
}

/** Whole or not at all, and for its owner only: a plan holds secrets. */
async function replaceFile(workspace: Workspace, name: string, path: string, text: string): Promise<void> {
  const refuse = (why: string) =>
    new PravoError("failed", {
      summary: `cannot write the plan to ${name}: ${why}`,
      next: "Choose another file.",
    });
  if (workspace.run.host.languages.all().some((language) => language.isSpecFile(basename(path))))
    throw refuse("it would be taken for part of the spec");

  const staged = `${path}.${process.pid}.tmp`;
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
      throw new Error("it is not a regular file");
    await writeFile(staged, text, { mode: 0o600, flush: true });
    await rename(staged, path);
  } catch (error) {
    await rm(staged, { force: true }).catch(() => undefined);
    throw refuse(messageOf(error));
  }
}

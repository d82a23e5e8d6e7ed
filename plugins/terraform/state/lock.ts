import { access } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { PravoError } from "../../../kernel/host.ts";

/** While Terraform works on a local state, the file lacks what is being made, and will be written again. */
export async function refuseLocked({ name, path }: { name: string; path: string }): Promise<void> {
  const lock = `.${basename(path)}.lock.info`;
  const isLocked = await access(join(dirname(path), lock)).then(
    () => true,
    () => false,
  );
  if (!isLocked) return;
  throw new PravoError("claimed", {
    summary: `Terraform or OpenTofu is working on ${name}, or was killed while it did`,
    next: `Wait for that run. If there is none, check that its plan is empty, and delete ${lock} beside the file.`,
  });
}

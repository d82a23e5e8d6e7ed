import { link, rename, rm, stat, writeFile } from "node:fs/promises";
import { messageOf, PravoError } from "../../../../kernel/host.ts";

/** For its owner only, and whole or not at all. Gives the name under which a file that was there is kept. */
export async function writeStateFile(
  { name, path }: { name: string; path: string },
  text: string,
  now: number,
) {
  const staged = `${path}.${process.pid}.tmp`;
  try {
    if (path.endsWith(".cue")) throw new Error("it would be taken for part of the spec");
    const before = await stat(path).catch(() => undefined);
    if (before && !before.isFile()) throw new Error("it is not a regular file");

    await writeFile(staged, text, { mode: 0o600, flag: "wx", flush: true });
    const suffix = `.${now}.backup`;
    if (before) await link(path, path + suffix);
    await rename(staged, path);
    return before && name + suffix;
  } catch (error) {
    await rm(staged, { force: true }).catch(() => undefined);
    throw new PravoError("failed", {
      summary: `cannot write ${name}: ${messageOf(error)}`,
      next: "Choose another file.",
    });
  }
}

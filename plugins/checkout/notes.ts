import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

const FOLDER = ".pravo";
/** The version is in the name, so that two versions of pravo can share a folder. */
const FILE = "memory.1";
/** Ends each note, so that one that a crash cut short is not taken for another. */
const END = ";";

export async function recall(root: string): Promise<Set<string>> {
  const text = await readFile(join(root, FOLDER, FILE), "utf8").catch(() => "");
  const lines = text.split(/\r?\n/).filter((line) => line.endsWith(END));
  return new Set(lines.map((line) => line.slice(0, -END.length)));
}

/** It only appends, so runs at the same time lose nothing. A folder that cannot be written remembers nothing. */
export async function remember(root: string, notes: readonly string[]): Promise<void> {
  const folder = join(root, FOLDER);
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(join(folder, ".gitignore"), "*\n", { flag: "wx" }).catch(() => undefined);
    await appendFile(join(folder, FILE), notes.map((note) => `\n${note}${END}`).join(""), { mode: 0o600 });
  } catch {
    return;
  }
}

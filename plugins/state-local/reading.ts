import { closeSync, fstatSync, openSync, readdirSync, readFileSync, statSync, type Stats } from "node:fs";
import type { Listed, StoredObject } from "../../kernel/index.ts";
import { isMissing } from "./errors.ts";
import { versionOf } from "./versions.ts";

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

export function readObject(path: string): StoredObject | undefined {
  const file = unlessMissing(() => openSync(path, "r"));
  if (file === undefined) return undefined;
  try {
    // Both come from one open file, so they belong together even if it is being replaced.
    return { version: versionOf(fstatSync(file)), body: readFileSync(file) };
  } finally {
    closeSync(file);
  }
}

export function listObjects(top: string, prefix: string): Listed[] {
  const listed: Listed[] = [];
  const visit = (folder: string) => {
    const path = `${top}/${folder}`;
    for (const name of unlessMissing(() => readdirSync(path)) ?? []) {
      if (name.startsWith(".")) continue;
      const key = folder + name;
      const stats = statOf(path + name);
      if (stats?.isFile()) listed.push({ key, version: versionOf(stats) });
      else if (stats?.isDirectory()) visit(`${key}/`);
    }
  };
  visit(prefix);
  return listed.sort((a, b) => (a.key < b.key ? -1 : 1));
}

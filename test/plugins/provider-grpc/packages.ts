import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import { toolPath } from "../../support/tools.ts";

export const source = "hashicorp/null";
export const PROGRAM = "terraform-provider-null";

export const filesUnder = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => fs.statSync(path).isFile());

export function write(path: string, content: string | Buffer) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content, { mode: 0o755 });
  return path;
}

export const realProgram = () =>
  String(filesUnder(join(toolPath("providers"), "registry.terraform.io", source))[0]);

/** A small package that runs the real provider. */
export const wrapper = (version: string) =>
  `#!/bin/sh\n# ${version}\necho >> starts\nexec '${realProgram()}'\n`;

/** A name that ends in a slash makes an entry for a folder. */
export function zipOf(files: Record<string, string | Buffer>, mode = 0o100755) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files))
    if (name.endsWith("/")) zip.addEmptyDirectory(name);
    else zip.addBuffer(Buffer.from(content), name, { compress: content.length < 1e6, mode });
  zip.end();
  return buffer(zip.outputStream);
}

/** An archive with an entry named `name`, of seven letters, which no zip library would write. */
export async function zipWithEntry(name: string) {
  const zip = await zipOf({ [PROGRAM]: wrapper("1.0.0"), "aa/bb/x": "text" });
  return Buffer.from(zip.toString("latin1").replaceAll("aa/bb/x", name), "latin1");
}

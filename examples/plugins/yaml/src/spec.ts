import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Spec, SpecRequest } from "pravo";
import { declarationsOf } from "./declarations.js";
import { Document, type Lib } from "./document.js";
import { YamlEvaluation } from "./evaluation.js";
import { checkSectionNames } from "./grammar.js";
import { requirementsOf, settingsOf } from "./settings.js";

export async function openSpec(
  lib: Lib,
  { root, tags }: SpecRequest,
  files: readonly string[],
): Promise<Spec> {
  const refusal = (summary: string, next: string) => new lib.PravoError("invalid-spec", { summary, next });
  const [file, other] = files;
  if (file === undefined) throw refusal("there is no pravo.yaml in this folder", "Write one.");
  if (other !== undefined) throw refusal(`this folder has both ${file} and ${other}`, "Merge them into one.");
  if (Object.keys(tags).length > 0) throw refusal("a YAML spec takes no tags", "Leave -t out.");

  const bytes = await readFile(join(root, file));
  if (!isUtf8(bytes)) throw refusal(`${file} is not UTF-8`, "Save it as UTF-8.");
  // The decoder drops a byte-order mark.
  const document = new Document(lib, file, new TextDecoder().decode(bytes));
  checkSectionNames(document);

  return {
    settings: () => settingsOf(document),
    requirements: () => requirementsOf(document),
    files: () => ({ [file]: createHash("sha256").update(bytes).digest("hex") }),
    begin: (providers) => new YamlEvaluation(document, declarationsOf(document, providers)),
  };
}

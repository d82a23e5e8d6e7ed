import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Kernel } from "pravo";
import { languageContract } from "pravo/testing";
import register from "./dist/register.js";

languageContract(test, {
  language: new Kernel([register()]).languages.find("yaml"),
  files: { "pravo.yaml": readFileSync(new URL("contract.yaml", import.meta.url), "utf8") },
  addresses: {
    provider: "toy",
    base: "base",
    reader: "web/reader",
    group: "web",
    moved: "was-moved",
    former: "webs",
    lookup: "lookup",
    output: "found",
  },
  spellings: { "web/": "web", "cafe\u0301": "caf\u00e9" },
  empty: { "pravo.yaml": "resources: {}\n" },
  mistakes: {
    unknownAttribute: ["size: 9", "sise: 9"],
    wrongType: ["9007199254740993", "[1]"],
    unknownReference: ["${base.note}", "${bass.note}"],
  },
  unparsable: ["name: base", "name: [base"],
});

import type { Spelling, Term } from "../../../kernel/index.ts";

const FIELDS: Record<Exclude<Term, "provider">, string> = {
  from: "$from",
  import: "$import",

  lifecycle: "$lifecycle",
  ignore_changes: "$lifecycle: ignore_changes",
  prevent_destroy: "$lifecycle: prevent_destroy",
  output: "pravo.#Output",
  plugins: "$plugins",
  backend: "$settings.state.backend",
};

export const spell: Spelling = (term, value) => {
  if (term === "provider") return `the import of "pravo.dev/providers/${String(value ?? "SOURCE")}"`;
  return value === undefined ? FIELDS[term] : `${FIELDS[term]}: ${JSON.stringify(value)}`;
};

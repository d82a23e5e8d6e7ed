import { listSome, suggest } from "../../../kernel/index.ts";
import type { Problem } from "../eval/problem.ts";
import { GROUP_FIELDS } from "./role.ts";

const MOST_LISTED = 20;

/** The next step after one of the evaluator's problems. */
export function adviceFor(problem: Partial<Problem>, isInNode: boolean): string | undefined {
  const { code, message, name, candidates = [] } = problem;
  const own = code === "cycle" || code === "incomplete" ? selfReference(problem) : undefined;
  if (own)
    return `Here ${own} means this very field. To reach an outer one, give that an alias (Outer=${own}: …) and use it.`;
  const meant = name === undefined ? undefined : suggest(name, candidates);
  if (meant) return meant;
  // What follows a semicolon in a message is advice already.
  if (message?.includes("; ")) return undefined;
  switch (code) {
    case "conflict":
      return "Change or remove one of the values.";
    case "not-allowed":
      if (!isInNode && GROUP_FIELDS.includes(name ?? ""))
        return `Embed the definition, as in {#Name, ${name ?? ""}: …}.`;
      return "Remove the field, or add it to the definition.";
    case "required":
      return "Give the field a value.";
    case "incomplete":
      return `Give it a concrete value${isInNode ? "" : ", or make the field hidden (_name) or a definition (#Name)"}.`;
    case "unresolved":
      return "Declare it, or import its package.";
    case "cycle":
      return "Give one of these fields a value that does not depend on the others.";
    case "undefined-field":
      if (name === "#Resource" || name === "#Data" || name === "#Ephemeral")
        return `Select ${name} from a declared provider, as in "$name: PACKAGE.#Provider" and $name.${name}.`;
      return candidates.length > 0 ? `Use one of: ${listSome(candidates, MOST_LISTED)}.` : undefined;
    default:
      return undefined;
  }
}

/** The label of a field written as in `name: name` or `vpc: vpc.id`, where it hides the field that was meant. */
function selfReference({ path = [], positions = [] }: Partial<Problem>): string | undefined {
  const label = String(path.at(-1));
  if (!/^\w+$/.test(label)) return undefined;
  const pattern = new RegExp(`\\b${label}:\\s*(?:"[^"]{0,200}\\\\\\()?${label}\\b(?!:)`);
  return positions.some(({ source, offset }) => pattern.test(source.locate(offset).text)) ? label : undefined;
}

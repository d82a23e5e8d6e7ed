import type { Attribute, Block, Type } from "../../kernel/host.ts";
import { INDENT, label } from "./values.ts";

const FLAGS = ["required", "optional", "computed", "sensitive", "writeOnly", "deprecated"] as const;

/** A schema in the shape of the CUE that sets it. */
export function blockLines({ attributes }: Block): string[] {
  return Object.entries(attributes)
    .sort(([a, first], [b, second]) => rank(first) - rank(second) || (a < b ? -1 : 1))
    .flatMap(([name, attribute]) => attributeLines(name, attribute));
}

function rank({ required, optional }: Attribute): number {
  return required ? 0 : optional ? 1 : 2;
}

function attributeLines(name: string, attribute: Attribute): string[] {
  const { type, description } = attribute;
  const flags = `// ${FLAGS.filter((flag) => attribute[flag])
    .join(", ")
    .replace("writeOnly", "write-only")}`;
  const comments = description?.trim()
    ? description
        .trim()
        .split(/\r?\n/)
        .map((line) => `// ${line}`.trimEnd())
    : [];
  if (typeof type === "string" || type.kind !== "nested")
    return [...comments, `${label(name)} ${typeText(type)} ${flags}`];

  const [open, close] = {
    single: ["{", "}"],
    group: ["{", "}"],
    list: ["[...{", "}]"],
    set: ["[...{", "}]"],
    map: ["[string]: {", "}"],
  }[type.nesting];
  return [
    ...comments,
    `${label(name)} ${open ?? ""} ${flags}`,
    ...blockLines(type).map((line) => INDENT + line),
    close ?? "",
  ];
}

function typeText(type: Type): string {
  if (typeof type === "string") return type === "dynamic" ? "_" : type;
  switch (type.kind) {
    case "list":
    case "set":
      return `[...${typeText(type.element)}]`;
    case "map":
      return `{[string]: ${typeText(type.element)}}`;
    case "tuple":
      return `[${type.elements.map(typeText).join(", ")}]`;
    case "object":
      return `{${Object.entries(type.attributes)
        .map(([name, part]) => `${label(name)} ${typeText(part)}`)
        .join(", ")}}`;
    case "nested":
      return "{...}";
  }
}

// Estates of linked resources, as data that is written out both as CUE and as HCL.
// In a setting, `{ of, attribute }` reads another resource.

const READERS = [0, 1, 2, 3];

const port = (name, seed) => ({ name, type: "random_integer", settings: { min: 1, max: 1000000, seed } });
const reader = (name, of, attribute) => ({
  name,
  type: "null_resource",
  settings: { triggers: { id: { of, attribute } } },
});

function service(name, seed) {
  const seeded = port(`${name}_port`, seed);
  const keepers = { port: { of: seeded, attribute: "result" } };
  const id = { name: `${name}_id`, type: "random_id", settings: { byte_length: 4, keepers } };
  const direct = READERS.map((i) => reader(`${name}_a${i}`, id, "hex"));
  return [seeded, id, ...direct, ...direct.map((first, i) => reader(`${name}_b${i}`, first, "id"))];
}

/** A new `edition` replaces ten resources. */
export const SHAPES = {
  services: (size, edition) =>
    Array.from({ length: size / 10 }, (_, i) =>
      service(`s${i}`, i === 0 ? `edition-${edition}` : `s${i}`),
    ).flat(),

  chain(size, edition) {
    const links = [port("r0", "chain")];
    while (links.length < size) links.push(reader(`r${links.length}`, links.at(-1), "id"));
    links.at(-10).settings.triggers.edition = String(edition);
    return links;
  },
};

function fieldsOf(settings, language, separator = ", ") {
  const text = (value) => {
    if (typeof value !== "object") return JSON.stringify(value);
    return value.of ? `${language.nameOf(value.of)}.${value.attribute}` : `{${fieldsOf(value, language)}}`;
  };
  return Object.entries(settings)
    .map(([name, value]) => name + language.is + text(value))
    .join(separator);
}

const CUE = { is: ": ", nameOf: ({ name }) => name };
const HCL = { is: " = ", nameOf: ({ type, name }) => `${type}.${name}` };

const cueFile = (body, imports = "") => `package estate

import (${imports}
	"pravo.dev/providers/hashicorp/random"
	"pravo.dev/providers/hashicorp/null:null_"
)

$random: random.#Provider
$null:   null_.#Provider

${body}
`;

export function toCue(resources) {
  const line = ({ name, type, settings }) =>
    `${name}: $${type.split("_")[0]}.#Resource.${type} & {${fieldsOf(settings, CUE)}}`;
  return cueFile(resources.map(line).join("\n"));
}

/** The estate of `SHAPES.services`, with `s0.port` for `s0_port`. */
export function toComprehension(size, edition) {
  const body = `#Service: {
	_seed: string
	port: $random.#Resource.random_integer & {min: 1, max: 1000000, seed: _seed}
	ID=id: $random.#Resource.random_id & {byte_length: 4, keepers: "port": port.result}
	for i in ${JSON.stringify(READERS)} {
		A="a\\(i)": $null.#Resource.null_resource & {triggers: id: ID.hex}
		"b\\(i)": $null.#Resource.null_resource & {triggers: id: A.id}
	}
}

for i in list.Range(0, ${size / 10}, 1) {
	"s\\(i)": #Service & {_seed: [if i == 0 {"edition-${edition}"}, "s\\(i)"][0]}
}`;
  return cueFile(body, '\n\t"list"');
}

export function toHcl(resources) {
  const block = ({ name, type, settings }) =>
    `resource "${type}" "${name}" {\n  ${fieldsOf(settings, HCL, "\n  ")}\n}`;
  return `terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
    null   = { source = "registry.terraform.io/hashicorp/null" }
  }
}

${resources.map(block).join("\n")}
`;
}

import { Secret, UNKNOWN } from "../../../../plugins/cue/eval/data.ts";
import { startEvaluation } from "../../../../plugins/cue/eval/evaluation.ts";
import { LazyStruct, Mark } from "../../../../plugins/cue/eval/package.ts";
import { CueError, evaluate } from "../../../../plugins/cue/index.ts";
import { standardPackage } from "../../../../plugins/cue/stdlib/index.ts";
import { parse, parseExpression } from "../../../../plugins/cue/syntax/parser.ts";
import { Source } from "../../../../plugins/cue/syntax/source.ts";

export const valueOf = (text, ...path) => JSON.parse(evaluate({ "in.cue": text }).exportJson(path));

export function errorOf(text, ...path): CueError {
  let json;
  try {
    json = evaluate({ "in.cue": text }).exportJson(path);
  } catch (error) {
    if (error instanceof CueError) return error;
    throw error;
  }
  throw new Error(`expected an error, and got ${json.slice(0, 200)}`);
}

/** The value of a package, or the word "error" for a mistake in it. */
export function outcomeOf(files) {
  try {
    return JSON.parse(evaluate(files).exportJson());
  } catch (error) {
    if (error instanceof CueError && error.code !== "limit" && error.code !== "unsupported") return "error";
    throw error;
  }
}

export const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

function parsed(name, text) {
  const { file, errors } = parse(new Source(name, text));
  if (errors.length > 0) throw new Error(errors[0].message);
  return file;
}

const FIELDS = {
  box: "{_mark, id?: string, n?: int, x?: _, y?: _, tags?: [string]: string}",
  bag: "{_mark, id?: string, ...}",
};
const KINDS = Object.keys(FIELDS);

/** `host.#Maker` is hosted but has no value of the host's. Its `#Kinds.box` and `#Kinds.bag` have one. */
const hostPackage = {
  id: "host",
  files: [parsed("host.cue", "package host\n#Maker: {_mark, #Kinds: _kinds, region?: string}")],
  predeclared: {
    _mark: new Mark("maker", "maker", false),
    _kinds: new LazyStruct(
      () => KINDS,
      (name) =>
        KINDS.includes(name)
          ? {
              expr: parseExpression(new Source(name, FIELDS[name])).expr,
              predeclared: { _mark: new Mark(name, name, true) },
            }
          : undefined,
    ),
  },
};

/** Supplies the values of a map, whose keys are paths with dots. */
export function supplierOf(values) {
  const value = (name) => values.get(name) ?? UNKNOWN;
  return { nameOf: (path) => path.join("."), value, field: (name, _, field) => fieldOf(value(name), field) };
}

function fieldOf(whole, name) {
  if (!(whole instanceof Secret)) return whole === UNKNOWN ? whole : whole.get(name);
  const field = fieldOf(whole.value, name);
  return field === undefined ? undefined : new Secret(field);
}

/** An evaluation with a host, in which `Box` is a kind of hosted struct. In data, "?" is unknown and `{secret}` a secret. */
export function hosted(text) {
  const imports = ["list", "strings"]
    .filter((name) => text.includes(`${name}.`))
    .map((name) => `import "${name}"\n`);
  const preamble = `import "host"\n${imports.join("")}$maker: host.#Maker\nlet Box = $maker.#Kinds.box\n`;
  const values = new Map();
  const evaluation = startEvaluation({
    main: { id: "main", files: [parsed("in.cue", preamble + text)] },
    resolve: ({ path }) => (path === "host" ? hostPackage : standardPackage(path)),
    declares: () => true,
    supplier: supplierOf(values),
  });
  const node = (path) => path.split(".").reduce((parent, step) => parent.child(step), evaluation.root);
  return {
    evaluation,
    node,
    supply(path, value) {
      values.set(path, toData(value));
      evaluation.update(path);
    },
    read(path) {
      const { value, reads, problems, ...rest } = node(path).export();
      const messages = problems.map(({ message }) => message);
      return { ...rest, value: fromData(value), reads: reads.map((read) => read.join(".")).sort(), messages };
    },
    declared: () =>
      declaredUnder(evaluation.root)
        .filter((path) => !path.startsWith("$"))
        .sort(),
    mistakes: () => evaluation.root.validate({ concrete: true }).map(({ message }) => message),
  };
}

function declaredUnder(node) {
  if (node.isReference()) return [];
  return node.hosted() ? [node.path.join(".")] : node.children().flatMap(declaredUnder);
}

function toData(value) {
  if (value === "?") return UNKNOWN;
  if (typeof value === "number") return BigInt(value);
  if (Array.isArray(value)) return value.map(toData);
  if (typeof value !== "object" || value === null) return value;
  if ("secret" in value) return new Secret(toData(value.secret));
  return new Map(Object.entries(value).map(([name, field]) => [name, toData(field)]));
}

function fromData(value) {
  if (value === UNKNOWN) return "?";
  if (value instanceof Secret) return { secret: fromData(value.value) };
  if (value instanceof Map)
    return Object.fromEntries([...value].map(([name, field]) => [name, fromData(field)]));
  if (Array.isArray(value)) return value.map(fromData);
  return typeof value === "bigint" ? Number(value) : value;
}

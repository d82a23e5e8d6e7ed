// Terraform's addresses of resources and providers.

/** Of `count` or `for_each`. */
export type Key = string | number;

export interface ModuleStep {
  readonly name: string;
  readonly key?: Key;
}

/** One instance of a resource. */
export interface TfAddress extends ModuleStep {
  readonly module: readonly ModuleStep[];
  readonly type: string;
}

/** One configuration of a provider. */
export interface TfProvider {
  /** `HOST/NAMESPACE/TYPE`. */
  readonly source: string;
  /** What tells it from the default one: the names of its modules, its alias and its key. */
  readonly qualifiers: readonly string[];
}

export const BUILT_IN = "terraform.io/builtin/terraform";
export const STD = "pravo/std";
/** The one type that is built into both tools. */
export const VALUE_TYPE = { terraform: "terraform_data", pravo: "std_value" };

const NAME = String.raw`[\p{ID_Start}_][\p{ID_Continue}-]*`;
const KEY = String.raw`(?:\[(\d{1,15}|"(?:[^"\\]|\\.)*")\])?`;
const MODULE_STEP = new RegExp(String.raw`(?:^|\.)module\.(${NAME})${KEY}`, "guy");
const PROVIDER = new RegExp(
  String.raw`^((?:module\.${NAME}\.)*)provider\["([\w.-]+/\w[\w-]*/\w[\w-]*)"\](?:\.(${NAME}))?${KEY}$`,
  "u",
);
const OLD_PROVIDER = new RegExp(
  String.raw`^((?:module\.${NAME}\.)*)provider(?:\.(\w[\w-]*)|\["[\w.-]+/-/(\w[\w-]*)"\])(\.${NAME})?$`,
  "u",
);
const WHOLE_NAME = new RegExp(`^${NAME}$`, "u");
const ESCAPES: Readonly<Record<string, string>> = { "\n": "n", "\r": "r", "\t": "t", '"': '"', "\\": "\\" };

export const isName = (text: unknown): text is string => typeof text === "string" && WHOLE_NAME.test(text);

/** Undefined unless `text` is the address of a module's instance. The root's is empty. */
export function parseModule(text: string): ModuleStep[] | undefined {
  const steps = [...text.matchAll(MODULE_STEP)];
  if (steps.map(([step]) => step).join("") !== text) return undefined;
  return steps.map(([, name = "", key]) => (key === undefined ? { name } : { name, key: parseKey(key) }));
}

export function parseProvider(text: string): TfProvider | undefined {
  const [, modules = "", source, alias, key] = PROVIDER.exec(text) ?? [];
  if (source === undefined) return undefined;
  const names = modules.split(".").filter((_, i) => i % 2 === 1);
  return {
    source,
    qualifiers: [...names, ...(alias ? [alias] : []), ...(key ? [String(parseKey(key))] : [])],
  };
}

/** Before 0.13 a provider had only a name. This gives its address today, taking it for one of HashiCorp's. */
export function fromOldProvider(text: string): string | undefined {
  const [whole, modules, name, renamed, alias = ""] = OLD_PROVIDER.exec(text) ?? [];
  const type = name ?? renamed;
  const source = type === "terraform" ? BUILT_IN : terraformSource(`hashicorp/${type}`);
  return whole && `${modules}provider["${source}"]${alias}`;
}

export const typeOfSource = (source: string) => source.slice(source.lastIndexOf("/") + 1);

/** As a spec imports it. The two public registries serve the same names. */
export function pravoSource(source: string): string {
  return source === BUILT_IN ? STD : source.replace(/^registry\.(?:terraform\.io|opentofu\.org)\//, "");
}

/** OpenTofu reads this host as its own registry, and Terraform knows no other. */
export function terraformSource(source: string): string {
  return source.split("/").length === 2 ? `registry.terraform.io/${source}` : source;
}

export function formatModule(module: readonly ModuleStep[]): string {
  return module.map(({ name, key }) => `module.${name}${formatKey(key)}`).join(".");
}

export function formatAddress({ module, type, name, key }: TfAddress, mode = "managed"): string {
  const parts = [formatModule(module), mode === "data" ? "data" : "", type, name];
  return parts.filter(Boolean).join(".") + formatKey(key);
}

/** The block that declares it, which is how a state names a dependency. */
export function blockOf({ module, type, name }: TfAddress): string {
  return formatAddress({ module: module.map((step) => ({ name: step.name })), type, name });
}

function formatKey(key: Key | undefined): string {
  if (typeof key !== "string") return key === undefined ? "" : `[${key}]`;
  const escaped = key.replace(/["\\\p{C}]|[^\P{Z} ]/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return `\\${ESCAPES[character] ?? (code.length > 4 ? `U${code.padStart(8, "0")}` : `u${code.padStart(4, "0")}`)}`;
  });
  return `["${escaped.replace(/([$%])\{/g, "$1$1{")}"]`;
}

function parseKey(text: string): Key {
  if (!text.startsWith('"')) return Number(text);
  return text
    .slice(1, -1)
    .replace(
      /\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)|([$%])\2\{/g,
      (whole, escape?: string) => {
        if (escape === undefined) return whole.slice(1);
        if (escape.length > 1) return String.fromCodePoint(parseInt(escape.slice(1), 16));
        return Object.keys(ESCAPES).find((character) => ESCAPES[character] === escape) ?? escape;
      },
    );
}

/** Hands out names that differ from each other and from `taken`: `web`, `web_2`, `web_3`. */
export class Names {
  readonly #taken: Set<string>;
  readonly #tried = new Map<string, number>();

  constructor(taken: Iterable<string> = []) {
    this.#taken = new Set(taken);
  }

  take(wanted: string): string {
    let attempt = this.#tried.get(wanted) ?? 1;
    let name = wanted;
    while (this.#taken.has(name)) name = `${wanted}_${++attempt}`;
    this.#tried.set(wanted, attempt);
    this.#taken.add(name);
    return name;
  }
}

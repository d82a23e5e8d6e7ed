import { Checkout } from "./checkout.ts";

const NAMES = Array.from({ length: 12 }, (_, i) => i);
const THING = "$cloud.#Resource.thing";
const IMPORTS = {
  "pravo.": "pravo.dev/pravo",
  "cloud.#P": "pravo.dev/providers/test/cloud",
  "strings.": "strings",
  "lib.": "example.com/m/lib",
};

/** Item `i` is one of many ways to declare a value or a resource, and reads only earlier items. */
interface Item {
  kind: "value" | "thing" | "group" | "component" | "guarded" | "aliased" | "data" | "check" | "absent";
  file: number;
  text: string;
  reads: number[];
  extra: string;
  /** A second declaration of it, in another file. */
  size: number | undefined;
  isShown: boolean;
}

export class CueCheckout extends Checkout {
  readonly leaf = "fleet.c";
  items = NAMES.map((i) => this.#newItem(i));
  services: Record<string, string> = { a: "1", b: "1", c: "1" };
  shared = { inner: "one", library: '"one"', embedded: "n", local: "l" };
  region = '"north"';
  defaults = "";
  top = "";
  refresh = "0s";

  edit(): string {
    const [i, word] = [this.pick(NAMES), this.pick(["x", "y", "z"])];
    const item = this.items[i] as Item;
    const edits = {
      text: () => (item.text = this.#newText()),
      text2: () => (item.text = `"${word}"`),
      item: () => (this.items[i] = this.#newItem(i)),
      reads: () => (item.reads = this.#newItem(i).reads),
      extra: () => (item.extra = this.#newExtra(i)),
      file: () => (item.file = this.pick([0, 1, 2, 3])),
      output: () => (item.isShown = !item.isShown),
      size: () => (item.size = this.pick([undefined, 1, 2])),
      service: () => (this.services[this.pick(["a", "b", "d"])] = word),
      lessService: () => Reflect.deleteProperty(this.services, this.pick(["a", "b", "d"])),
      variable: () => (this.given[this.pick(["plain", "secret"] as const)] = `value-of-some-length-${word}`),
      shared: () => (this.shared[this.pick(["inner", "embedded", "local"] as const)] = word),
      library: () => (this.shared.library = this.pick([`"${word}"`, '(pravo.#Env & {name: "plain"}).value'])),
      rare: () =>
        this.pick([
          () => (this.region = this.pick(['"north"', '"south"', "_plain"])),
          () => (this.defaults = this.pick(["", "#Resource: thing: parent: _plain"])),
          () => (this.version = `1.0.${this.pick([0, 1])}`),
          () => (this.refresh = this.pick(["0s", "1h"])),
          () =>
            (this.top = this.pick([`$forget: ["r${i}"]`, `"r\\(${i})": size: 1`, `rr${i}: $lifecycle: {}`])),
          () => (this.top = ""),
        ])(),
    };
    const [name, edit] = this.pick(Object.entries(edits));
    edit();
    return `${name} ${i}`;
  }

  protected texts() {
    const { inner, library, embedded, local } = this.shared;
    const bodies = {
      "main.cue": `$settings: {refresh: "${this.refresh}", state: backend: "memory"}
        $cloud: cloud.#Provider & {\nregion: ${this.region}\n${this.defaults}\n}
        _plain: (pravo.#Env & {name: "plain"}).value
        _embedded: _ @embed(file=notes.txt)\n${this.top}`,
      "fleet.cue": `_services: ${JSON.stringify(this.services)}
        #Pair: {in: string, label: string, a: ${THING} & {name: label, zone: in}, b: ${THING} & {name: "${inner}", links: [a.id]}}
        fleet: {for key, given in _services {(key): ${THING} & {name: key, zone: given}}}`,
    };
    const add = (file: number, text: string) =>
      (bodies[`part${file}.cue`] = `${bodies[`part${file}.cue`] ?? ""}${text}\n`);
    for (const [i, item] of this.items.entries()) {
      add(item.file, this.#declarationOf(i, item));
      if (item.size && item.kind === "thing") add((item.file + 1) % 4, `r${i}: size: ${item.size}`);
    }
    const fileOf = (name: string, body: string) => {
      const imports = Object.entries(IMPORTS).flatMap(([use, path]) =>
        body.includes(use) ? `import "${path}"\n` : [],
      );
      const scoped = body.includes("LOCAL") ? `let LOCAL = "${local}"\n` : "";
      return `@extern(embed)\npackage ${name}\n${imports.join("")}${scoped}${body}\n`;
    };
    return {
      "cue.mod/module.cue": 'module: "example.com/m"\nlanguage: version: "v0.16.0"\n',
      "notes.txt": embedded,
      "lib/lib.cue": fileOf("lib", `word: ${library}`),
      ...Object.fromEntries(Object.entries(bodies).map(([name, body]) => [name, fileOf("main", body)])),
    };
  }

  #newText(): string {
    const outside = ["_plain", "_embedded", "lib.word", "LOCAL", "$cloud.region", 'strings.ToUpper("u")'];
    return this.pick(['"x"', '"y"', '"z"', this.pick(outside), this.pick(outside)]);
  }

  #newExtra(i: number): string {
    return this.pick([
      "",
      "$lifecycle: create_before_destroy: true",
      '$lifecycle: ignore_changes: ["*"]',
      "$depends_on: [fleet]",
      `$from: "${this.pick(["r", "g"])}${this.pick(NAMES.filter((other) => other !== i))}"`,
      'secret: (pravo.#SecretEnv & {name: "secret"}).value',
    ]);
  }

  #newItem(i: number): Item {
    const earlier = () => (i > 0 && this.random() < 0.45 ? [this.pick(NAMES.slice(0, i))] : []);
    const common = ["value", "thing", "thing"] as const;
    const others = ["group", "component", "guarded", "aliased", "data", "check", "absent"] as const;
    return {
      kind: this.pick([...common, ...common, ...others]),
      file: this.pick([0, 1, 2, 3]),
      text: this.#newText(),
      reads: [...earlier(), ...earlier()],
      extra: this.random() < 0.2 ? this.#newExtra(i) : "",
      size: undefined,
      isShown: this.random() < 0.25,
    };
  }

  #valueOf(i: number): string | undefined {
    const values = {
      value: `_l${i}`,
      thing: `r${i}.etag`,
      group: `"\\(len([for each in g${i} if each.etag != "" {1}]))"`,
      component: `g${i}.b.id`,
      guarded: `_said${i}`,
      data: `d${i}.id`,
    };
    return values[this.items[i]?.kind ?? "absent"];
  }

  #declarationOf(i: number, { kind, text, reads, extra, isShown }: Item): string {
    const value = [text, ...reads.flatMap((read) => this.#valueOf(read) ?? [])].join(" + ");
    const thing = `${THING} & {\nname: "r${i}"\n${i % 2 ? `zone: ${value}` : `links: [${value}]`}\n${extra}\n}`;
    const declaration = {
      value: `_l${i}: ${value}`,
      thing: `r${i}: ${thing}`,
      group: `g${i}: {for key, _ in _services {(key): ${thing}}}`,
      component: `g${i}: #Pair & {label: "r${i}", in: ${value}}`,
      guarded: `_said${i}: *"no" | string\nif ${value} != "x" {\n_said${i}: "yes"\nr${i}: ${thing}\n}`,
      aliased: `A${i}="r${i}": ${thing}\nof${i}: pravo.#Output & {value: A${i}.id}`,
      data: `d${i}: $cloud.#Data.lookup & {key: ${value}}`,
      check: `c${i}: pravo.#Check & {assert: ${value} != "x"}`,
      absent: "",
    }[kind];
    const shown = isShown && this.#valueOf(i);
    return shown ? `${declaration}\no${i}: pravo.#Output & {value: ${shown}}` : declaration;
  }
}

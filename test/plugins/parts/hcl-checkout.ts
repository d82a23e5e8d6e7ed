import { Checkout } from "./checkout.ts";

const NAMES = Array.from({ length: 12 }, (_, i) => i);
const EXTRAS = [
  "lifecycle {\n create_before_destroy = true\n}",
  "lifecycle {\n ignore_changes = all\n}",
  'lifecycle {\n postcondition {\n condition = self.id != ""\n error_message = "no id"\n}\n}',
];

/** Item `i` is a local, a resource, a data source or a module call, and reads only earlier items. */
interface Item {
  kind: "local" | "thing" | "note" | "counted" | "data" | "call" | "calls" | "absent";
  file: number;
  text: string;
  reads: number[];
  extra: string;
  after?: number;
  isShown: boolean;
}

export class HclCheckout extends Checkout {
  readonly leaf = 'module.fleet["c"].terraform_data.b';
  items = NAMES.map((i) => this.#newItem(i));
  services: Record<string, string> = { a: "1", b: "1", c: "1" };
  sizes = "1";
  files = { "notes.txt": "n", "extra/a.txt": "" } as Record<string, string>;
  inner = "one";
  region = '"north"';
  moved = "";
  refresh = "0s";

  edit(): string {
    const [i, word] = [this.pick(NAMES), this.pick(["x", "y", "z"])];
    const item = this.items[i] as Item;
    const edits = {
      text: () => (item.text = this.#newText()),
      text2: () => (item.text = `"${word}"`),
      item: () => (this.items[i] = this.#newItem(i)),
      reads: () => (item.reads = this.#newItem(i).reads),
      extra: () => (item.extra = this.pick(["", ...EXTRAS])),
      file: () => (item.file = this.pick([0, 1, 2, 3])),
      output: () => (item.isShown = !item.isShown),
      service: () => (this.services[this.pick(["a", "b", "d"])] = word),
      lessService: () => Reflect.deleteProperty(this.services, this.pick(["a", "b", "d"])),
      sizes: () => (this.sizes = word),
      variable: () => (this.given[this.pick(["plain", "secret"] as const)] = `value-of-some-length-${word}`),
      read: () => (this.files[this.pick(["notes.txt", `extra/${word}.txt`])] = word),
      module: () => (this.inner = word),
      rare: () =>
        this.pick([
          () => (this.region = this.pick(['"north"', '"south"', "var.plain", "terraform_data.base.output"])),
          () => (this.version = `1.0.${this.pick([0, 1])}`),
          () => (this.refresh = this.pick(["0s", "1h"])),
          () => (this.moved = `moved {\n from = thing.r${this.pick(NAMES)}\n to = thing.r${i}\n}`),
          () => (this.moved = ""),
        ])(),
    };
    const [name, edit] = this.pick(Object.entries(edits));
    edit();
    return `${name} ${i}`;
  }

  protected texts() {
    const files = {
      ...this.files,
      "pravo.hcl": `refresh = "${this.refresh}"\nstate {\n backend = "memory"\n}`,
      "main.tf": `terraform {\n required_providers {\n thing = { source = "test/cloud" }\n}\n}
        provider "thing" {\n region = ${this.region}\n}
        variable "plain" {}
        variable "secret" {\n sensitive = true\n}\n${this.moved}`,
      "base.tf": `resource "terraform_data" "base" {\n input = "${this.sizes === "z" ? "east" : "west"}"\n}`,
      "services.tf": `locals {\n services = ${JSON.stringify(this.services)}\n sizes = { a = "${this.sizes}" }\n}`,
      "fleet.tf": `module "fleet" {\n source = "./inner"\n for_each = local.services
        given = [each.value, lookup(local.sizes, each.key, "")]\n other = ${this.#valueOf(1) ?? '""'}\n}`,
      "inner/main.tf": `variable "given" {}\nvariable "other" {\n default = ""\n}
        resource "terraform_data" "a" {\n input = [var.given, var.other]\n}
        resource "terraform_data" "b" {\n input = ["${this.inner}", terraform_data.a.id]\n}
        output "id" {\n value = terraform_data.a.output\n}`,
    };
    for (const [i, item] of this.items.entries())
      files[`part${item.file}.tf`] = `${files[`part${item.file}.tf`] ?? ""}${this.#blockOf(i, item)}\n`;
    return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `${text}\n`]));
  }

  #newText(): string {
    const outside = ['file("notes.txt")', 'join("", fileset("extra", "*"))', "nonsensitive(var.secret)"];
    return this.pick([
      '"x"',
      '"x"',
      '"y"',
      '"y"',
      '"z"',
      '"z"',
      "var.plain",
      'file("notes.txt")',
      this.pick(outside),
    ]);
  }

  #newItem(i: number): Item {
    const earlier = () => (i > 0 && this.random() < 0.45 ? [this.pick(NAMES.slice(0, i))] : []);
    const common = ["local", "thing", "note"] as const;
    return {
      kind: this.pick([
        ...common,
        ...common,
        ...common,
        "counted",
        "data",
        "call",
        "calls",
        "absent",
      ] as const),
      file: this.pick([0, 1, 2, 3]),
      text: this.#newText(),
      reads: [...earlier(), ...earlier()],
      extra: this.random() < 0.15 ? this.pick(EXTRAS) : "",
      after: this.random() < 0.3 ? earlier()[0] : undefined,
      isShown: this.random() < 0.25,
    };
  }

  #valueOf(i: number): string | undefined {
    return {
      local: `local.l${i}`,
      thing: `thing.r${i}.etag`,
      note: `terraform_data.r${i}.output`,
      counted: `thing.r${i}[*].id`,
      data: `data.lookup.d${i}.id`,
      call: `module.m${i}.id`,
      calls: `[for each in module.m${i} : each.id]`,
      absent: undefined,
    }[this.items[i]?.kind ?? "absent"];
  }

  #blockOf(i: number, { kind, text, reads, extra, after, isShown }: Item): string {
    const value = `md5(jsonencode([${[text, ...reads.flatMap((read) => this.#valueOf(read) ?? [])].join(", ")}]))`;
    const awaited = /^(?:thing|terraform_data|module)\.\w+/.exec(this.#valueOf(after ?? -1) ?? "");
    const rest = `${awaited ? `depends_on = ["${awaited[0]}"]` : ""}\n`;
    const thing = `name = "r${i}"\n ${i % 2 ? `zone = ${value}` : `links = [${value}]`}\n${rest}${extra}`;
    const call = `module "m${i}" {\n source = "./inner"\n given = ${value}\n${rest}`;
    const block = {
      local: `locals {\n l${i} = ${value}\n}`,
      thing: `resource "thing" "r${i}" {\n ${i % 5 ? "" : "secret = var.secret\n"}${thing}\n}`,
      note: `resource "terraform_data" "r${i}" {\n input = ${value}\n${rest}${extra}\n}`,
      counted: `resource "thing" "r${i}" {\n count = length(local.services)\n ${thing}\n}`,
      data: `data "lookup" "d${i}" {\n provider = thing\n key = ${value}\n${rest}}`,
      call: `${call}}`,
      calls: `${call} for_each = local.services\n other = each.value\n}`,
      absent: "",
    }[kind];
    return isShown && block ? `${block}\noutput "o${i}" {\n value = ${this.#valueOf(i)}\n}` : block;
  }
}

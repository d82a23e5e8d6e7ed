import type { Files, Language } from "./shop.ts";

// Specs that pass an unknown string through layers of expressions and into a sink. Each `«a¦b»` in them is a choice
// that may decide the result, and each `‹a¦b›` is one that has nothing to do with it. `IN` is the layer below, and `§`
// makes a layer's names its own.

export interface Layer {
  readonly expr: string;
  readonly decls?: string;
  readonly files?: Files;
}

interface Kit {
  readonly main: string;
  readonly base: string;
  readonly first: string;
  readonly layers: readonly Layer[];
  readonly sinks: readonly string[];
}

const cue: Kit = {
  main: "main.cue",
  base: `‹¦// a comment\n\n›base: NODE & {name:‹ ¦   ›"base"}
twin: NODE & {name: "the-twin"}
‹¦extra: NODE & {name: "extra"}›
‹¦for k in ["a"] {"extra-\\(k)": NODE & {name: "extra-\\(k)"}}›`,
  first: "«base¦twin».id",
  layers: [
    { expr: '"\\(IN)-«a¦b»"' },
    { expr: "(IN + _c§.x)", decls: '_c§: {x: "«a¦b»", y: ‹1¦2›‹¦, z: twin.name›}' },
    { expr: "L§", decls: 'let L§ = IN + "«a¦b»"' },
    { expr: "(#D§ & {in: IN}).out", decls: '#D§: {in: string, sep: *"«a¦b»" | string, out: in + sep}' },
    { expr: "(#D§ & {in: IN}).out", decls: '#D§: {in: *"d" | string, out: «in¦"d"»}' },
    { expr: "strings.«ToUpper¦ToLower»(IN)" },
    { expr: "(IN + json.Marshal(«base¦twin») + base.id + twin.id)" },
    {
      expr: "(IN + c§.out)",
      decls: `#C§: {net: _, tag: *"«a¦b»" | string, spare: ‹1¦2›, r: NODE & {name: "c§", value: net.id + tag}, out: r.value}
c§: #C§ & {net: base}`,
    },
    {
      expr: "json.Marshal(_n§ & {v: IN})",
      decls: '#N§: {v: string, next?: #N§, w: "«a¦b»"}\n_n§: #N§ & {next: v: "«c¦d»"}',
    },
    {
      expr: "json.Marshal(_l§)",
      decls: '_l§: S§={a: "«a¦b»", if base.size > 1 {("k" + S§.a): IN}}',
    },
    { expr: "_w§.s", decls: '_w§: *{n: <«1¦100», s: IN} | {n: int, s: "big"}\n_w§: n: base.size' },
    {
      expr: "(#I§ & {in: IN}).out",
      files: {
        "i§.cue": 'package main\nimport "example.com/m/lib§"\n#I§: lib§.#L',
        "lib§/l.cue": 'package lib§\n_sep: "«a¦b»"\n#L: {in: string, out: in + _sep}\n#Spare: ‹1¦2›',
      },
    },
    { expr: '[IN, IN + "2"][«0¦1»]' },
    { expr: "_g§.out", decls: '_g§: {out: *"none" | string, if base.size > «1¦100» {out: IN}}' },
    { expr: "_g§.out", decls: '_g§: {out: *"«x¦y»" | string, if base.size > 100 {out: IN}}' },
    { expr: "_g§.a.b", decls: '_g§: {a: b: *"x" | string, if base.size «>¦<» 1 {a: b: IN}}' },
    { expr: 'strings.Join([for z§ in base.zones if z§ != "«east¦west»" {z§ + IN}], ",")' },
    { expr: 'strings.Join([for k§, z§ in base.zones {"\\(«k§¦z§»)" + IN}], ",")' },
    { expr: 'strings.Join([for k§, v§ in _m§ {k§ + v§ + IN}], ",")', decls: '_m§: {«a¦b»: "«1¦2»"}' },
    { expr: "_m§[_k§]", decls: '_k§: "a"\n_m§: {for k§, v§ in {a: "«1¦2»", b: "‹1¦2›"} {(k§): v§ + IN}}' },
    { expr: "json.Marshal({«a: 1, b: IN¦b: IN, a: 1»})" },
    { expr: "json.Marshal(_j§)", decls: "«_j§: a: 1\n_j§: b: IN¦_j§: b: IN\n_j§: a: 1»" },
    { expr: "json.Marshal({n: «1¦1.0», v: IN})" },
    {
      expr: "json.Marshal({v: IN, w: _e§[_k§].x})",
      decls: '_k§: "«a¦b»"\n_e§: {a: x: 1, b: x: 2, c: x: ‹3¦4›}',
    },
    { expr: "_p§.a.v", decls: '_p§: [K§=string]: v: K§ + "«a¦b»" + IN\n_p§: a: {}‹¦\n_p§: b: {}›' },
    { expr: "(IN + d§.text)", decls: 'd§: LOOKUP & {key: "«a¦b»"}' },
    { expr: "d§.text", decls: 'd§: LOOKUP & {key: IN + "«a¦b»"}' },
    { expr: "(IN + d§.text)", decls: 'd§: LOOKUP & {key: "«a¦b»", $depends_on: [base]}' },
    { expr: "r§.value", decls: 'r§: NODE & {name: "r§", value: IN + "«a¦b»"}' },
    { expr: "(IN + «base¦twin».id + «twin¦base».id)" },
    { expr: "_u§.«a¦b»", decls: '_u§: json.Unmarshal(json.Marshal({a: IN, b: "x"}))' },
    { expr: "(IN + _u§.a)", decls: '_u§: json.Unmarshal(#"{"a": "«x¦y»", "b": ‹1¦2›}"#)' },
    { expr: "(IN + _t§[base.id])", decls: '_t§: {"id-base": "«a¦b»", other: "c"}' },
    { expr: "list.Concat([[IN], [«base¦twin».id, base.id + twin.id]])[1]" },
    {
      expr: '(IN + strings.Join([for s§ in «g§¦h§» {s§.id}], "") + g§.a.id + h§.a.id)',
      decls: 'g§: a: NODE & {name: "g§"}\nh§: a: NODE & {name: "h§"}',
    },
    {
      expr: "(IN + _o§.v)",
      decls: '_o§: {«x?¦x»: "set", v: *"unset" | string, if base.size > 0 if x != _|_ {v: x}}',
    },
    { expr: "(_o§ & {n: base.size}).s + IN", decls: '_o§: {n: *1 | int, s: "«\\(n)¦1»"}' },
    { expr: "(IN + _s§)", decls: '_s§: (pravo.#SecretEnv & {name: "«PIN¦CODE»"}).value' },
    { expr: "(IN + _s§)", decls: '_s§: (pravo.#Env & {name: "«PIN¦CODE»"}).value' },
    {
      expr: "f§.out",
      decls: "f§: #F§ & {in: IN}",
      files: {
        "f§.cue":
          'package main\nimport "pravo.dev/providers/acme/cloud"\n#F§: {in: _, out: cloud.«twice¦thrice»(in)}',
      },
    },
    { expr: "(IN + _x§)", files: { "x§.cue": '_x§: "«a¦b»"‹¦ // why›' } },
  ],
  sinks: [
    'sink: NODE & {name: "sink", value: IN}',
    'sink: NODE & {name: "sink", tags: {a: "«x¦y»" + IN, b: "known"}}',
    'sink: NODE & {name: "sink", rule: [for z in base.zones {peer: z + IN, port: «1¦2»}]}',
    'sink: NODE & {name: "sink", if base.size > «1¦100» {value: IN}}',
    'sinks: {for k in ["a"] {(k): NODE & {name: k, value: IN + "«x¦y»"}}}',
    'out: pravo.#Output & {value: IN + "«x¦y»"}',
    'sink: NODE & {name: "sink", $provisioners: [{type: "local-exec", command: strings.Join([IN, sink.«id¦name»], " ")}]}',
    '$other: region: IN + "«x¦y»"\nsink: $other.#Resource.cloud_node & {name: "sink"}',
  ],
};

const hcl: Kit = {
  main: "main.tf",
  base: `‹¦# a comment\n\n›resource "cloud_node" "base" { name =‹ ¦   ›"base" }
resource "cloud_node" "twin" { name = "the-twin" }
‹¦resource "cloud_node" "extra" { name = "extra" }›`,
  first: "cloud_node.«base¦twin».id",
  layers: [
    { expr: '"${IN}-«a¦b»"' },
    { expr: '"${IN}${local.c§.x}"', decls: 'locals { c§ = { x = "«a¦b»", y = ‹1¦2› } }' },
    { expr: "local.c§.x", decls: 'locals { c§ = { x = "${IN}«a¦b»", y = ‹1¦2› } }' },
    { expr: "local.c§.x", decls: 'locals { c§ = { x = IN, ("«x¦y»") = "${IN}2" } }' },
    {
      expr: '"${IN}${var.v§}"',
      decls: 'variable "v§" {\n default = "«a¦b»"\n description = "‹this¦that›"\n}',
    },
    {
      expr: '"${IN}${var.v§}"',
      files: { "v§.tf": 'variable "v§" {\n default = "«a¦b»"\n ephemeral = false\n}' },
    },
    {
      expr: 'nonsensitive("${IN}${var.v§}")',
      files: { "v§.tf": 'variable "v§" {\n default = "«a¦b»"\n sensitive = true\n}' },
    },
    { expr: "«upper¦lower»(IN)" },
    { expr: '"${try(tonumber(IN), "«a¦b»")}"' },
    { expr: '"${IN}${jsonencode(cloud_node.«base¦twin»)}${cloud_node.base.id}${cloud_node.twin.id}"' },
    {
      expr: "local.j§",
      files: { "j§.tf.json": '{"locals": {"j§": "${local.k§}«a¦b»"‹¦, "//": "why"›}}' },
      decls: "locals { k§ = IN }",
    },
    {
      expr: 'join("", module.m§[*].out)',
      decls: 'module "m§" {\n source = "./m§"\n count = «1¦2»\n in = "${count.index}${IN}«a¦b»"\n}',
      files: { "m§/main.tf": 'variable "in" {}\noutput "out" { value = var.in }' },
    },
    { expr: '[IN, "${IN}2"][«0¦1»]' },
    { expr: '(cloud_node.base.size > «1¦100» ? IN : "none")' },
    {
      expr: '(cloud_node.base.size > 100 ? IN : lookup(local.m§, "a"))',
      decls: 'locals { m§ = { a = "«x¦y»"‹¦, b = "z"› } }',
    },
    { expr: 'join(",", [for z§ in cloud_node.base.zones : "${z§}${IN}" if z§ != "«east¦west»"])' },
    { expr: 'join(",", [for k§, z§ in cloud_node.base.zones : "${«k§¦z§»}${IN}"])' },
    { expr: '"%{ for z§ in ["«a¦b»"] }${z§}%{ if z§ «==¦!=» IN }!%{ endif }${IN}%{ endfor }"' },
    {
      expr: "local.m§.a",
      decls: 'locals { m§ = { for k, v in { a = "«1¦2»", b = "‹1¦2›" } : k => "${v}${IN}" } }',
    },
    { expr: 'jsonencode({ n = «1¦"1"», v = IN })' },
    { expr: 'jsonencode([IN, «tolist¦toset»(["b", "a"])])' },
    { expr: '"${IN}${data.cloud_lookup.d§.text}"', decls: 'data "cloud_lookup" "d§" { key = "«a¦b»" }' },
    { expr: "data.cloud_lookup.d§.text", decls: 'data "cloud_lookup" "d§" { key = "${IN}«a¦b»" }' },
    {
      expr: '"${IN}${data.cloud_lookup.d§.text}"',
      decls: 'data "cloud_lookup" "d§" {\n key = "«a¦b»"\n depends_on = [cloud_node.base]\n}',
    },
    {
      expr: "cloud_node.r§.value",
      decls: 'resource "cloud_node" "r§" {\n name = "r§"\n value = "${IN}«a¦b»"\n}',
    },
    {
      expr: '"${IN}${cloud_node.r§[«0¦1»].id}"',
      decls: 'resource "cloud_node" "r§" {\n count = 2\n name = "r§${count.index}"\n}',
    },
    {
      expr: '"${IN}${join("", cloud_node.r§[*].«id¦size»)}"',
      decls: 'resource "cloud_node" "r§" {\n count = 2\n name = "r§${count.index}"\n}',
    },
    { expr: '"${IN}${cloud_node.«base¦twin».id}${cloud_node.«twin¦base».id}"' },
    { expr: 'templatefile("t§.tpl", { v = IN })', files: { "t§.tpl": "«a¦b»${v}" } },
    {
      expr: 'templatefile("t§.tpl", { v = IN, f = "f§" })',
      files: { "t§.tpl": "${file(f)}${v}", "f§": "«a¦b»", "g§": "‹a¦b›" },
    },
    { expr: "templatestring(local.t§, { v = IN })", decls: 'locals { t§ = "«a¦b»$${v}" }' },
    { expr: 'join("", [for f§ in ["f§"] : "${file(f§)}${IN}"])', files: { "f§": "«a¦b»" } },
    { expr: '(cloud_node.base.size > 1 ? "${IN}${file("f§")}" : "")', files: { "f§": "«a¦b»" } },
    { expr: "provider::cloud::«twice¦thrice»(IN)" },
    {
      expr: "module.m§.out",
      decls: 'module "m§" {\n source = "./m§"\n in = IN\n other = "‹a¦b›"\n}',
      files: {
        "m§/main.tf": `variable "in" {}\nvariable "other" {}\nvariable "sep" { default = "«a¦b»" }
output "out" { value = "\${var.in}\${var.sep}«c¦d»" }\noutput "spare" { value = ‹1¦2› }`,
      },
    },
    {
      expr: 'module.m§["a"].out',
      decls:
        'module "m§" {\n source = "./m§"\n for_each = { a = "«1¦2»"‹¦, b = "3"› }\n in = { v = "${each.value}${IN}" }\n}',
      files: {
        "m§/main.tf": `variable "in" { type = object({ v = string, n = optional(«string¦number», «1¦2») }) }
output "out" { value = jsonencode(var.in) }`,
      },
    },
  ],
  sinks: [
    'resource "cloud_node" "sink" {\n name = "sink"\n value = IN\n}',
    'resource "cloud_node" "sink" {\n name = "sink"\n tags = { a = "«x¦y»${IN}", b = "known" }\n}',
    'resource "cloud_node" "sink" {\n name = "sink"\n dynamic "rule" {\n for_each = cloud_node.base.zones\n content {\n peer = "${rule.«key¦value»}${IN}"\n }\n }\n}',
    'resource "cloud_node" "sink" {\n name = "sink"\n rule { peer = "${IN}«x¦y»" }\n}',
    'resource "cloud_node" "sink" {\n for_each = { a = "${IN}«x¦y»" }\n name = each.key\n value = each.value\n}',
    'output "out" { value = "${IN}«x¦y»" }',
    'resource "cloud_node" "sink" {\n name = "sink"\n provisioner "local-exec" { command = join(" ", [IN, self.«id¦name»]) }\n}',
    'provider "cloud" {\n alias = "other"\n region = "${IN}«x¦y»"\n}\nresource "cloud_node" "sink" {\n provider = cloud.other\n name = "sink"\n}',
  ],
};

export const KITS: Record<Language, Kit> = { cue, hcl };

/** The files of a spec, with their choices still open. */
export function stacked({ main, base, first }: Kit, layers: readonly Layer[], sink: string): Files {
  const files: Files = {};
  const decls = [base];
  let inner = first;
  layers.forEach((layer, index) => {
    const own = (text: string) => text.replaceAll("§", String(index)).replace(/\bIN\b/g, () => inner);
    for (const [name, text] of Object.entries(layer.files ?? {})) files[own(name)] = own(text);
    decls.push(own(layer.decls ?? ""));
    inner = own(layer.expr);
  });
  return { ...files, [main]: [...decls, sink.replace(/\bIN\b/g, () => inner)].join("\n") };
}

const INNERMOST = /«([^¦«‹]*)¦([^»«‹]*)»|‹([^¦«‹]*)¦([^›«‹]*)›/g;

export const choicesIn = (files: Files) => Object.values(files).join().split("«").length - 1;

/** With the first of each choice, but for the one at `edited`, or else for all that are unrelated. */
export function chosen(files: Files, edited?: number | "unrelated"): Files {
  let index = 0;
  const choose = (_, a, b, c, d) =>
    a === undefined ? (edited === "unrelated" ? d : c) : index++ === edited ? b : a;
  const settle = (text: string) => (/[«‹]/.test(text) ? settle(text.replace(INNERMOST, choose)) : text);
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, settle(text)]));
}

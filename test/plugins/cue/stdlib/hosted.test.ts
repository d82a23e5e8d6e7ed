import { expect, test } from "vitest";
import { Secret, UNKNOWN } from "../../../../plugins/cue/eval/data.ts";
import { startEvaluation } from "../../../../plugins/cue/eval/evaluation.ts";
import { Mark } from "../../../../plugins/cue/eval/package.ts";
import { cidrSource } from "../../../../plugins/cue/spec/cidr-source.ts";
import { standardPackage } from "../../../../plugins/cue/stdlib/index.ts";
import { parse } from "../../../../plugins/cue/syntax/parser.ts";
import { Source } from "../../../../plugins/cue/syntax/source.ts";
import { supplierOf } from "../eval/support.ts";
import { lines } from "./differential.ts";
import { withImports } from "./evaluate.ts";

const PASSWORD = "hunter2";

const cidr = { id: "cidr", files: [parse(new Source("cidr.cue", cidrSource)).file] };

/** Exports an expression in which the host supplies `db.value`. */
function exported(expression, value) {
  const imports = expression.includes("cidr.#") ? 'import "pravo.dev/pravo/cidr"\n' : "";
  const { file } = parse(new Source("test.cue", imports + withImports(`db: {Resource}\nx: ${expression}`)));
  const evaluation = startEvaluation({
    main: { id: "main", files: [file], predeclared: { Resource: new Mark("resource", null, true) } },
    resolve: ({ path }) => standardPackage(path) ?? cidr,
    declares: () => true,
    supplier: supplierOf(new Map([["db", new Map([["value", value]])]])),
  });
  return evaluation.root.child("x").export();
}

const READERS = lines`
  strings.Join(["a", db.value], ",")
  json.Marshal({a: [{b: db.value}]})
  yaml.MarshalStream([{a: {b: db.value}}])
  csv.Encode([["a", db.value]])
  template.Execute("{{.a.b}}", {a: {b: db.value}})
  path.Join(["a", db.value])
  base64.Encode(null, sha256.Sum256(db.value))
  json.Unmarshal(json.Marshal({a: db.value})).a
  list.SortStrings(["a", db.value])[0]
  list.Sort([{k: "a"}, {k: db.value}], {x: _, y: _, less: x.k < y.k})[0].k
  list.Contains([{a: "a"}, {a: db.value}], {a: "b"})
  list.Contains(["a"], db.value)
  list.UniqueItems([["a"], [db.value]])
  list.MatchN([db.value], 1, "a")
  list.FlattenN([["a", [db.value]]], -1)[1]
  list.Concat([["a"], [db.value]])[1]
  json.Validate(#"{"a": "hunter2"}"#, {a: db.value})`;

test.each(READERS)("an unknown makes %s unknown", (expression) => {
  expect(exported(expression, UNKNOWN)).toMatchObject({ value: UNKNOWN, problems: [], reads: [["db"]] });
});

test.each(READERS)("a secret makes %s secret", (expression) => {
  const { value, problems } = exported(expression, new Secret(PASSWORD));
  expect(problems).toEqual([]);
  expect(value).toStrictEqual(new Secret(exported(expression, PASSWORD).value));
});

test("a subnet of a prefix that is known after apply is known then", () => {
  const expression = "(cidr.#Subnet & {prefix: db.value, newbits: 8, netnum: 2}).out";
  expect(exported(expression, UNKNOWN)).toMatchObject({ value: UNKNOWN, problems: [], reads: [["db"]] });
  expect(exported(expression, "10.0.0.0/16").value).toBe("10.0.2.0/24");
});

test("a function that only moves elements keeps the others known and plain", () => {
  const expression = 'list.Reverse(list.Concat([["a"], [db.value]]))';
  expect(exported(expression, UNKNOWN).value).toEqual([UNKNOWN, "a"]);
  expect(exported(expression, new Secret(PASSWORD)).value).toStrictEqual([new Secret(PASSWORD), "a"]);
});

test.each(lines`
  strconv.Atoi(db.value)
  json.Unmarshal(db.value)
  yaml.Unmarshal("*" + db.value)
  yaml.Unmarshal("{0x10: 1, " + db.value + "}")
  time.Parse(time.RFC3339, db.value)
  net.IPString([db.value])
  db.value & net.IPCIDR
  "a" & time.Format(db.value)
  regexp.Match("(" + db.value, "a")
  template.Execute("{{" + db.value + "}}", {})
  list.Sum([db.value])
  list.Concat([db.value])
  list.Sort([1, db.value], list.Ascending)
  [db.value, db.value] & list.UniqueItems()
  yaml.Validate("a: 1", {a: db.value})`)("the error of %s does not quote a secret", (expression) => {
  let messages;
  try {
    messages = exported(expression, new Secret(PASSWORD)).problems.map(({ message }) => message);
  } catch (refusal) {
    messages = refusal.problems.map(({ message }) => message);
  }
  expect(messages).not.toEqual([]);
  expect(messages.join("\n")).not.toContain(PASSWORD);
});

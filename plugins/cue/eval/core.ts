/** The builtins that need no import. */
import { type Builtin, BuiltinError, fn, param, type Param, validator, type Value } from "./builtin.ts";
import { type Handle, handleOf } from "./handle.ts";
import { ANY_KIND, KINDS } from "./kinds.ts";

/** These build expressions, so they need more of a value than other builtins are shown. */
const handle = (kinds: number): Param<Handle> => ({ kinds, read: (argument) => handleOf(argument) });
const anything = handle(ANY_KIND);
const list = handle(KINDS.list);

function length(value: Handle): bigint {
  const kind = value.kind();
  if (kind === "list" || kind === "struct") return BigInt(value.size(kind));
  return BigInt(Buffer.byteLength(param.stringOrBytes.read(value)));
}

function disjoin(options: Handle): Value {
  const terms = options.elements().map((element) => element.expr());
  if (terms.length === 0) throw new BuiltinError("the list is empty", "incomplete");
  return options.derive({ op: "or", at: options.vertex.at, terms, defaults: terms.map(() => false) });
}

function division(divide: (a: bigint, b: bigint) => bigint): Builtin {
  return fn([param.bigint, param.bigint], (a, b) => {
    if (b === 0n) throw new BuiltinError("division by zero");
    return divide(a, b);
  });
}

function modulo(a: bigint, b: bigint): bigint {
  const remainder = a % b;
  return remainder < 0n ? remainder + (b < 0n ? -b : b) : remainder;
}

const mismatch = (value: Handle, schema: Value) => value.unify(schema).check("complete");

function matchN(value: Handle, count: Handle, schemas: Handle): boolean {
  const problems = schemas.elements().map((schema) => mismatch(value, schema));
  const matched = problems.filter((problem) => !problem).length;
  const allows = (number: number) => !count.unify(BigInt(number)).check("viable");
  if (allows(matched)) return true;
  const undecided = problems.filter((problem) => problem?.code === "incomplete");
  const possible = undecided.some((_, index) => allows(matched + index + 1));
  const reasons = problems.flatMap((problem) => (problem ? [problem.message] : [])).slice(0, 4);
  const detail = reasons.length > 0 ? ` (${reasons.join("; ")})` : "";
  throw new BuiltinError(`${matched} matched${detail}`, possible ? "incomplete" : "invalid");
}

function matchIf(value: Handle, condition: Handle, then: Handle, otherwise: Handle): boolean {
  const problem = mismatch(value, mismatch(value, condition) ? otherwise : then);
  if (problem) throw problem;
  return true;
}

function raise(message: string): never {
  throw new BuiltinError(message);
}

export const coreBuiltins: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    len: fn([handle(KINDS.string | KINDS.bytes | KINDS.list | KINDS.struct)], length),
    close: fn([handle(KINDS.struct)], (value) =>
      value.derive({ op: "close", at: undefined, body: value.expr() }),
    ),
    and: fn([list], (terms) => terms.derive(...terms.elements().map((element) => element.expr()))),
    or: fn([list], disjoin),
    div: division((a, b) => (a - modulo(a, b)) / b),
    mod: division(modulo),
    quo: division((a, b) => a / b),
    rem: division((a, b) => a % b),
    matchN: validator([anything, anything, list], matchN),
    matchIf: validator([anything, anything, anything, anything], matchIf),
    error: fn([param.string], raise),
  }),
);

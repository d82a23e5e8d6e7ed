import type * as ast from "../syntax/ast.ts";
import type { Position } from "../syntax/source.ts";
import { Builtin } from "./builtin.ts";
import { Compiler } from "./compile.ts";
import { compileStruct } from "./compile-struct.ts";
import type { CompiledPackage, Expr, Of } from "./expr.ts";
import { identifierLabel } from "./labels.ts";
import { Block, fieldName, type Meaning } from "./names.ts";
import { LazyStruct, Mark, type Native, type Package, type Resolver } from "./package.ts";
import { CueError } from "./problem.ts";

type Natives = Readonly<Record<string, Native>> | undefined;

const compiled = new WeakMap<Package, CompiledPackage>();
const lazyStructs = new WeakMap<LazyStruct, Expr>();

/** Throws a `CueError` with every mistake of the first package that has any. */
export function compilePackage(
  source: Package,
  resolve: Resolver,
  importers: readonly Package[] = [],
): CompiledPackage {
  const known = compiled.get(source);
  if (known) return known;
  const { id, files = [], members } = source;
  const compiler = compilerFor(
    source,
    files.filter((file) => file.package),
  );

  function importInto(block: Block, spec: ast.Import): void {
    const found = resolve(spec, source);
    const chain = [...importers, source];
    if (!found) compiler.report(spec, `cannot find package "${spec.path}"`, "unresolved");
    else if (chain.includes(found)) compiler.report(spec, `import cycle through "${spec.path}"`, "cycle");
    const imported = found && !chain.includes(found) && compilePackage(found, resolve, chain);
    const name = spec.name?.name ?? found?.name ?? defaultName(spec.path);
    const meaning: Meaning = (_, at) =>
      imported ? { op: "import", at, package: imported } : { op: "bottom", at };
    if (name !== "_" && !block.declareAlias({ ...spec, name }, meaning)) {
      compiler.report(spec, `${name} is imported twice`);
    }
  }

  const conjuncts: Expr[] = files.map((file) => {
    const block = new Block(undefined, file.decls);
    for (const spec of file.imports) importInto(block, spec);
    for (const decl of file.decls) {
      const ident = fieldName(decl);
      if (ident && block.hasAlias(ident.name))
        compiler.report(ident, `${ident.name} is also the name of an import; rename one, or quote the label`);
    }
    return compileStruct(compiler, file, block);
  });
  if (compiler.problems.length > 0) throw new CueError(compiler.problems);
  if (members) {
    const member = (name: string) =>
      nativeExpr(members, name, undefined, `${id.replace(/.*\//, "")}.${name}`);
    conjuncts.push(lazy(() => Object.keys(members), member));
  }
  const result = { id, conjuncts };
  compiled.set(source, result);
  return result;
}

/** To be evaluated in an environment of the package's root. */
export function compileExpression(expr: ast.Expr, scope: Package): Expr {
  const compiler = compilerFor(scope, scope.files ?? []);
  const result = compiler.expr(expr, new Block(undefined));
  if (compiler.problems.length > 0) throw new CueError(compiler.problems);
  return result;
}

/** The fields of `files` can be named anywhere in the package. */
function compilerFor(source: Package, files: readonly ast.File[]): Compiler {
  let shared: Block | undefined;
  const { id, members = {}, predeclared } = source;
  const fields = () =>
    (shared ??= new Block(
      undefined,
      files.flatMap(({ decls }) => decls),
    ));
  return new Compiler(
    source,
    (at, up) =>
      fields().hasField(at.name) || Object.hasOwn(members, at.name)
        ? { op: "field", at, up, label: identifierLabel(at.name, id) }
        : nativeExpr(predeclared, at.name, at),
    () => fields().visible(),
  );
}

/** `c` for `a/b:c`, `b` for `a/b@v1`. */
function defaultName(path: string): string {
  return /:([^/]*)$/.exec(path)?.[1] ?? path.replace(/.*\//, "").replace(/@.*/, "");
}

function nativeExpr(natives: Natives, key: string, at: Position | undefined, name = key): Expr | undefined {
  const native = natives && Object.hasOwn(natives, key) ? natives[key] : undefined;
  if (native === undefined) return undefined;
  if (native instanceof Builtin) return { op: "builtin", at, builtin: native, name };
  if (native instanceof Mark) return { op: "mark", at, mark: native };
  if (!(native instanceof LazyStruct)) return { op: "data", at, value: native };
  let expr = lazyStructs.get(native);
  if (!expr) {
    expr = lazy(native.names, (label) => {
      const field = native.field(label);
      return field && compileExpression(field.expr, { id: "", predeclared: field.predeclared });
    });
    lazyStructs.set(native, expr);
  }
  return expr;
}

function lazy(names: () => Iterable<string>, make: (name: string) => Expr | undefined): Of<"lazy"> {
  const made = new Map<string, Expr | undefined>();
  const field = (name: string) => {
    if (!made.has(name)) made.set(name, make(name));
    return made.get(name);
  };
  return { op: "lazy", at: undefined, names, field };
}

import {
  ensure,
  partAt,
  type Attributes,
  type Carried,
  type Marked,
  type SpecRequest,
} from "../../../kernel/index.ts";
import { unlessFailing } from "../modules/cells.ts";
import { valueOfVariable } from "../modules/conversion.ts";
import { credentialsIn } from "../modules/credentials.ts";
import { readInputs, type Given, type InputSources } from "../modules/inputs.ts";
import type { Variable } from "../modules/module.ts";
import type { Reader } from "../modules/reader.ts";
import { fail } from "../syntax/problem.ts";
import { isSame } from "../values/equality.ts";
import { deepMarks, mark, SENSITIVE } from "../values/marks.ts";
import { object, string, type Value } from "../values/value.ts";
import { fromKernel } from "./bridge/from-kernel.ts";
import { toKernel } from "./bridge/to-kernel.ts";
import { LIKELY_SECRET, type Reporter } from "./reporter.ts";

/** What a plan carries for a variable that holds a credential. */
const WITHHELD = "(a credential for a module's source)";

const COMMAND_LINE = "--var";

/** The values of the root's variables. No source is read until a value is needed, so most commands need none. */
export class RootVariables {
  readonly #given = new Map<Variable, Given | undefined>();
  readonly #credentials = new Set<string>();
  readonly #edited = new Set<string>();
  #automatic: ReadonlyMap<string, () => Given> | undefined;
  #live: ReadonlyMap<string, () => Given> | undefined;

  constructor(
    private readonly variables: ReadonlyMap<string, Variable>,
    private readonly request: SpecRequest,
    private readonly reader: Reader,
    private readonly reporter: Reporter,
  ) {
    for (const variable of variables.values())
      if (isSecret(variable) && variable.defaultAt) reporter.conceal(variable.defaultAt);
    // The command line goes into the log, whether or not anything is evaluated.
    for (const assignment of request.variables ?? []) {
      if ("name" in assignment && isSecret(variables.get(assignment.name)))
        request.keepSecret?.({ value: assignment.text, sensitive: [[]] });
    }
  }

  isSet(variable: Variable): boolean {
    return variable.default !== undefined || this.#givenTo(variable) !== undefined;
  }

  valueOf(variable: Variable): Value {
    const { name, at } = variable;
    if (!this.isSet(variable))
      fail(at, `var.${name} has no value`, `Pass --var ${name}=VALUE or --var-file, or set TF_VAR_${name}.`);
    const given = this.#givenTo(variable);
    const value = valueOfVariable(variable, given?.value, given?.at);
    if (deepMarks(value)) this.request.keepSecret?.(toKernel(value, at));
    return value;
  }

  /** Throws for the mistakes in the sources, though no variable may be read. */
  check(): void {
    if (!this.request.pinned?.variables || this.request.variables?.length) this.#sources();
  }

  /** Has the secrets masked from now on. */
  keepSecrets(): void {
    for (const variable of this.variables.values())
      if (isSecret(variable)) unlessFailing(() => this.valueOf(variable));
  }

  /** For the credentials in a module's source, which cannot be sensitive. They are masked, and no plan carries them. */
  withhold(credentials: readonly string[]): void {
    for (const value of credentials) {
      this.#credentials.add(value);
      this.request.keepSecret?.({ value, sensitive: [[]] });
    }
  }

  /** What was given, as it was given. A default is in the files, and what is ephemeral must be given again. */
  carried(): Marked<Attributes> {
    const entries = this.#allGiven().map(([variable, { value }]) => {
      const marks = isSecretVariable(variable) ? SENSITIVE : 0;
      return [variable, this.#holdsCredential(value) ? string(WITHHELD) : mark(value, marks)] as const;
    });
    const [first] = entries;
    if (!first) return { value: {}, sensitive: [] };
    return toKernel(
      object(entries.map(([{ name }, value]) => [name, value])),
      first[0].at,
    ) as Marked<Attributes>;
  }

  #holdsCredential(value: Value): boolean {
    if (value.kind !== "string" || this.#credentials.size === 0) return false;
    const parts = [value.value.replace(/^[^:]*:/, ""), value.value, ...credentialsIn(value.value)];
    return parts.some((part) => this.#credentials.has(part));
  }

  origins(): Carried["origins"] {
    if (this.request.pinned) return this.request.pinned.origins;
    const origins = this.#allGiven().flatMap(([{ name }, { isFromCommandLine, at }]) => {
      const origin = isFromCommandLine ? COMMAND_LINE : at?.source.name;
      return origin === undefined ? [] : [[name, origin] as const];
    });
    return origins.length > 0 ? Object.fromEntries(origins) : undefined;
  }

  /** The files that now give a variable another value than the plan carries. */
  editedFiles(): Carried["edited"] {
    if (this.request.pinned) this.#allGiven();
    return this.#edited.size > 0 ? [...this.#edited] : undefined;
  }

  /** But for what is ephemeral, or has a mistake. */
  #allGiven(): (readonly [Variable, Given])[] {
    return [...this.variables.values()].flatMap((variable) => {
      const given = variable.isEphemeral ? undefined : unlessFailing(() => this.#givenTo(variable));
      return given ? [[variable, given] as const] : [];
    });
  }

  #givenTo(variable: Variable): Given | undefined {
    return ensure(this.#given, variable, () => {
      const pinned = variable.isEphemeral ? undefined : this.request.pinned?.variables;
      if (!pinned) return this.#sources().get(variable.name)?.();

      const part = Object.hasOwn(pinned.value, variable.name)
        ? partAt(pinned, [variable.name]).value
        : undefined;
      // A variable that the plan did not know comes from a later commit, under --replan.
      if (part === WITHHELD || (part === undefined && !variable.default))
        return this.#sources().get(variable.name)?.();
      const carried = part === undefined ? undefined : { value: fromKernel({ value: part, sensitive: [] }) };
      this.#requireSame(variable, carried);
      return this.#unlessEdited(variable, carried);
    });
  }

  /** The files that load by themselves are a part of the root, so an edit to one overrules what a plan carries. */
  #unlessEdited(variable: Variable, carried: Given | undefined): Given | undefined {
    const { name } = variable;
    const origins = this.request.pinned?.origins ?? {};
    const origin = Object.hasOwn(origins, name) ? origins[name] : undefined;
    if (origin === COMMAND_LINE) return carried;
    const now = (this.#automatic ??= this.#read({}, [])).get(name)?.();
    // A checkout may lack a file that git ignores.
    const file = now?.at?.source.name ?? this.reader.filesIn(".")?.find((each) => each === origin);
    if (file === undefined) return carried;
    const valueOf = (given?: Given) => given?.value ?? variable.default;
    const [before, after] = [carried, now]
      .map(valueOf)
      .map((value) => value && valueOfVariable(variable, value));
    if (before && after && isSame(before, after)) return carried;
    this.#edited.add(file);
    return now ?? this.#sources().get(name)?.();
  }

  #requireSame(variable: Variable, carried: Given | undefined): void {
    const typed = this.request.variables?.length ? this.#sources().get(variable.name)?.() : undefined;
    if (
      typed?.isFromCommandLine &&
      !isSame(valueOfVariable(variable, typed.value), valueOfVariable(variable, carried?.value))
    )
      fail(
        [],
        `the plan was made with another value of var.${variable.name}`,
        "Leave it out: a plan carries its variables.",
      );
  }

  #sources(): ReadonlyMap<string, () => Given> {
    const { environment = {}, variables = [] } = this.request;
    return (this.#live ??= this.#read(environment, variables));
  }

  #read(environment: InputSources["environment"], assignments: InputSources["assignments"]) {
    const { reader, reporter } = this;
    const onFile: InputSources["onFile"] = (source) => reporter.concealFile(source);
    return readInputs(this.variables, { reader, environment, assignments, onFile, warn: reporter.warn });
  }
}

const isSecret = (variable?: Variable) => variable?.isSensitive === true || variable?.isEphemeral === true;

/** For where a variable itself is shown. Terraform never prints one, so roots seldom mark their credentials. */
export const isSecretVariable = (variable?: Variable): boolean =>
  isSecret(variable) || LIKELY_SECRET.test(`${variable?.name ?? ""}=`);

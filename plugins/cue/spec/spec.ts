import {
  ensure,
  equal,
  type Evaluation,
  type ProviderPackage,
  type ProviderRequirement,
  type Settings,
  type Spec,
  type SpecRequest,
  type Units,
} from "../../../kernel/index.ts";
import type { Package } from "../eval/package.ts";
import { CueError } from "../eval/problem.ts";
import { loadRoot, type LoadedRoot } from "../load/loader.ts";
import { LoadFailure } from "../load/problem.ts";
import { writeDefinitions } from "./definitions.ts";
import { SpecEvaluation } from "./evaluation.ts";
import { CIDR, PRAVO, sourceOf } from "./import-paths.ts";
import { Linker } from "./linker.ts";
import { Masker } from "./masking.ts";
import { placeholdersIn } from "./placeholders.ts";
import { ANY_PROVIDER } from "./provider-package.ts";
import { Reporter, type Mistake } from "./reporter.ts";
import { providerImports, requirementsOf, versionedDecls } from "./requirements.ts";
import { SETTINGS_FIELDS, type Node } from "./role.ts";
import { misnamedSettings, settingsOf } from "./settings.ts";
import { slice, type Slice } from "./slice.ts";
import { Mentions } from "./stray-fields.ts";
import { Supplies } from "./supplies.ts";
import { canBeDivided, Division } from "./units/division.ts";
import { unpackNotes } from "./units/notes.ts";
import { partOf } from "./units/part.ts";
import type { Survey } from "./units/survey.ts";

export function openSpec(request: SpecRequest): Spec {
  const provides = (path: string) => path === PRAVO || path === CIDR || sourceOf(path) !== undefined;
  try {
    return new CueSpec(request, loadRoot({ root: request.root, tags: request.tags, provides }));
  } catch (error) {
    throw error instanceof LoadFailure ? new Reporter(new Masker([], [])).error([error.problem]) : error;
  }
}

class CueSpec implements Spec {
  readonly divide: Spec["divide"];
  /** Kept so that a second evaluation compiles nothing. */
  readonly #linkers = new WeakMap<readonly ProviderPackage[], Linker>();
  readonly #mentions: Mentions;
  readonly #units = new Map<string | undefined, Units | undefined>();
  #division: Division | undefined;
  #settings: Settings | undefined;
  #hasAsked = false;
  #requirements: readonly ProviderRequirement[] | undefined;

  constructor(
    private readonly request: SpecRequest,
    private readonly loaded: LoadedRoot,
  ) {
    this.#mentions = new Mentions(loaded);
    if (canBeDivided(loaded.main))
      this.divide = (notes) => ensure(this.#units, notes, () => this.#unitsBy(notes));
  }

  settings(): Settings {
    if (!this.#settings) this.#reporter([]).refuse(misnamedSettings(this.loaded.main));
    return (this.#settings ??= this.#withoutProviders(
      slice(this.loaded.main, SETTINGS_FIELDS, []),
      settingsOf,
    ));
  }

  requirements(): readonly ProviderRequirement[] {
    return (this.#requirements ??= this.#withoutProviders(
      slice(this.loaded.main, ["$version"], versionedDecls(this.loaded)),
      (root, mistakes) => requirementsOf(this.loaded, root, mistakes),
    ));
  }

  files(): Record<string, string> {
    return Object.fromEntries([...this.loaded.digests].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  writeDefinitions(providers: readonly ProviderPackage[]): Promise<void> {
    return writeDefinitions(this.loaded.moduleFolder ?? this.request.root, providers);
  }

  askForSecrets(): void {
    if (this.#hasAsked) return;
    this.#hasAsked = true;
    try {
      new Linker(this.loaded, this.request.env, () => ANY_PROVIDER).start(this.loaded.main).root.validate();
    } catch (error) {
      // A mistake in the spec must not stop a member from being removed.
      if (!(error instanceof CueError)) throw error;
    }
  }

  begin(providers: readonly ProviderPackage[], { isValidating = false } = {}): Evaluation {
    const placeholders = isValidating && placeholdersIn(this.loaded, this.#reporterIfLinkable(providers));
    if (placeholders) this.request.warn?.(placeholders);
    return this.#evaluationOf(this.loaded.main, providers);
  }

  #unitsBy(text: string | undefined): Units | undefined {
    const { loaded, request } = this;
    const notes = text === undefined ? undefined : unpackNotes(text);
    if (loaded.problems.length > 0 || (text !== undefined && !notes)) return undefined;
    const division = (this.#division ??= new Division(loaded, request.tags));
    if (notes && notes.redefinesTypes !== division.redefinesTypes) return undefined;
    return { part: (doubts) => partOf(division, notes, doubts, (...args) => this.#evaluationOf(...args)) };
  }

  #reporterIfLinkable(providers: readonly ProviderPackage[]): Reporter {
    const { loaded } = this;
    const missing = providerImports(loaded)
      .filter(({ source }) => !providers.some((provider) => provider.source === source))
      .map(({ source, spec }) => ({
        message: `the provider ${source} is not installed`,
        positions: [spec],
        next: 'Run "pravo init".',
      }));
    const reporter = this.#reporter(providers);
    reporter.refuse([...loaded.problems, ...missing]);
    return reporter;
  }

  #evaluationOf(main: Package, providers: readonly ProviderPackage[], survey?: Survey): Evaluation {
    const reporter = this.#reporterIfLinkable(providers);
    const providerOf = (source: string) => providers.find((provider) => provider.source === source);
    const linker = ensure(
      this.#linkers,
      providers,
      () => new Linker(this.loaded, this.request.env, providerOf),
    );
    this.#hasAsked = true;
    return reporter.guard(() => {
      const supplies = new Supplies();
      const evaluation = linker.start(main, supplies);
      this.#confirmSettings(evaluation.root, reporter);
      return new SpecEvaluation(
        evaluation,
        supplies,
        reporter,
        this.#mentions,
        this.requirements(),
        this.request.betrays,
        survey,
      );
    });
  }

  /** The settings were read from a slice, which lacks the fields with computed labels. */
  #confirmSettings(root: Node, reporter: Reporter): void {
    const mistakes: Mistake[] = [];
    const [whole, sliced] = [settingsOf(root, mistakes), this.settings()];
    if (mistakes.length > 0 || equal({ ...whole }, { ...sliced })) return;
    const message = "$settings or $plugins depends on a top-level field with a computed label";
    reporter.refuse([{ message, next: "Give that field a plain label." }]);
  }

  #reporter(providers: readonly ProviderPackage[]): Reporter {
    const sources = this.loaded.packages.flatMap(({ files }) => files.map((file) => file.source));
    return new Reporter(new Masker(sources, providers));
  }

  #withoutProviders<T>(part: Slice, read: (root: Node, mistakes: Mistake[]) => T): T {
    const { loaded } = this;
    const reporter = this.#reporter([]);
    if (loaded.main.skipped.some((text) => mayDeclare(text, part.names))) reporter.refuse(loaded.problems);

    const mistakes: Mistake[] = [];
    let root;
    try {
      root = new Linker(loaded, this.request.env, () => ANY_PROVIDER).start(part.package).root;
      if (root.kind() === "error" || root.kind() === "incomplete") mistakes.push(...root.export().problems);
      const result = read(root, mistakes);
      if (mistakes.length === 0) return result;
    } catch (error) {
      if (!(error instanceof CueError)) throw error;
      mistakes.push(...error.problems);
    }
    // What failed to load is the likelier cause.
    throw reporter.error(loaded.problems.length > 0 ? loaded.problems : mistakes, root);
  }
}

/** Whether text that does not parse looks as if it declares one of these top-level names. */
function mayDeclare(text: string, names: ReadonlySet<string>): boolean {
  const labels = text.matchAll(/^(?:let )?"?([\p{L}\p{Nd}_$#]+)|(\$[a-z]+)"?\s*:/gmu);
  return Array.from(labels).some(([, first, meta]) => names.has(first ?? meta ?? ""));
}

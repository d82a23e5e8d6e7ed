import {
  ensure,
  type Address,
  type Carried,
  type Diagnostic,
  type Evaluation,
  type InstalledPart,
  type Part,
  type ProviderPackage,
  type ProviderRequirement,
  type Settings,
  type Spec,
  type SpecInstall,
  type SpecRequest,
  type Units,
} from "../../../kernel/index.ts";
import { problemsOf, unlessFailing } from "../modules/cells.ts";
import { providersNeeded } from "../modules/providers.ts";
import type { ModuleNode } from "../modules/tree.ts";
import { InstalledModules } from "../sources/installed.ts";
import type { Site } from "../sources/site.ts";
import type { InstallTools } from "../sources/tools.ts";
import { collecting, fail } from "../syntax/problem.ts";
import { addresses } from "./addresses.ts";
import { TerraformEvaluation, type EvaluationOptions } from "./evaluation.ts";
import { creatingFirst, graphOf } from "./graph/blocks.ts";
import { checkCycles } from "./graph/cycles.ts";
import { link, type LinkedModule } from "./graph/link.ts";
import { withLockedProviders, type LockedProviders } from "./provider-lock.ts";
import { Root } from "./root.ts";
import { alwaysPlannedIn, settingsOf } from "./settings.ts";
import { Division } from "./units/division.ts";
import { unpackNotes } from "./units/notes.ts";
import { Reach } from "./units/part.ts";
import { dataFolderOf } from "./workspace.ts";

interface Linked {
  readonly linked: LinkedModule;
  readonly creatingFirst: ReadonlySet<string>;
}

/** A Terraform root. */
export class TerraformSpec implements Spec {
  readonly root: Root;
  /** Kept so that a second evaluation resolves nothing again. */
  readonly #linked = new WeakMap<readonly ProviderPackage[], Linked>();
  readonly #site: Site;
  readonly #modules: InstalledModules;
  readonly #divisions = new Map<string | undefined, Division | undefined>();
  /** It can name the providers of the whole root, most of which it has not parsed. */
  #division: Division | undefined;
  #settings: Settings | undefined;
  #tree: ModuleNode | undefined;
  #locked: LockedProviders | undefined;

  constructor(request: SpecRequest, tools: InstallTools) {
    this.root = new Root(request);
    this.#site = { root: request.root, copyOf: request.copyOf, dataFolder: dataFolderOf(request), tools };
    this.#modules = new InstalledModules(this.#site, this.root.reporter.warn);
    const [tag] = Object.keys(request.tags);
    if (tag !== undefined)
      this.root.reporter.guard(() =>
        fail([], "an HCL root has variables, and no tags", `Write --var ${tag}=VALUE in place of -t.`),
      );
  }

  settings(): Settings {
    return (this.#settings ??= this.root.reporter.guard(() => settingsOf(this.root)));
  }

  tree(): ModuleNode {
    return (this.#tree ??= this.root.reporter.guard(() =>
      this.root.tree((wanted) => this.#modules.locate(wanted)),
    ));
  }

  async install(request: SpecInstall): Promise<InstalledPart[]> {
    const { root } = this;
    const { installModules } = await import("../sources/install.ts");
    const warn = (warning: Diagnostic) => root.request.warn?.(warning);
    return installModules(this.#site, (locate) => root.tree(locate), request, warn).catch(
      (error: unknown) => {
        throw root.reporter.error(problemsOf(error));
      },
    );
  }

  requirements(): readonly ProviderRequirement[] {
    return this.#providers().requirements;
  }

  spareRequirements(): readonly ProviderRequirement[] {
    return this.#providers().spare;
  }

  files(): Readonly<Record<string, string>> {
    this.settings();
    return this.#modules.digests(this.root.digests(this.#providers().files));
  }

  carried(): Carried {
    return this.root.carried();
  }

  askForSecrets(): void {
    this.root.variables.keepSecrets();
  }

  begin(providers: readonly ProviderPackage[], { isValidating = false } = {}): Evaluation {
    const linked = ensure(this.#linked, providers, () => this.#link(this.tree(), providers));
    return this.#evaluationOf(linked, { isValidating, providers });
  }

  divide(notes?: string): Units | undefined {
    const division = ensure(this.#divisions, notes, () => this.#divided(notes));
    this.#division ??= division;
    return division && { part: (doubts) => unlessFailing(() => this.#partOf(division, doubts)) };
  }

  #divided(text: string | undefined): Division | undefined {
    if (!this.root.files.arePlain) return undefined;
    const notes = text === undefined ? undefined : unpackNotes(text);
    if (text !== undefined && !notes) return undefined;
    const division = unlessFailing(
      () => new Division(this.root, (wanted) => this.#modules.locate(wanted), notes),
    );
    return !notes || [division?.frame, division?.coarseFrame].includes(notes.frame) ? division : undefined;
  }

  #partOf(division: Division, doubts: readonly Address[]): Part {
    const reach = new Reach(division, doubts);
    const tree = division.notes ? division.treeWith(reach.names) : undefined;
    const extent = { sources: [...division.providersNeeded().keys()], has: reach.has };
    let linked: Linked | undefined;
    return Object.assign(reach, {
      begin: (providers: readonly ProviderPackage[]) =>
        tree
          ? this.#evaluationOf((linked ??= this.#link(tree, providers)), {
              isValidating: false,
              providers,
              extent,
            })
          : this.begin(providers),
    });
  }

  #evaluationOf(
    { linked, creatingFirst }: Linked,
    options: Pick<EvaluationOptions, "isValidating" | "providers" | "extent">,
  ): Evaluation {
    const groups = this.root.reporter.guard(() => alwaysPlannedIn(this.root, linked.node));
    const isAlwaysPlanned = (address: Address) => groups.some((group) => addresses.isUnder(address, group));
    return new TerraformEvaluation(this.root, linked, { ...options, creatingFirst, isAlwaysPlanned });
  }

  #link(tree: ModuleNode, providers: readonly ProviderPackage[]): Linked {
    return this.root.reporter.guard(() => {
      const schemasOf = (source: string) => providers.find((provider) => provider.source === source)?.schemas;
      const absent = [...providersNeeded(tree).keys()].find((source) => !schemasOf(source));
      if (absent !== undefined) fail([], `the provider ${absent} is not installed`, 'Run "pravo init".');
      const linked = collecting((report) => link(tree, schemasOf, this.root.reporter, report));
      const graph = graphOf(linked);
      collecting((report) => checkCycles(graph, report));
      return { linked, creatingFirst: creatingFirst(graph, linked.node) };
    });
  }

  #providers(): LockedProviders {
    const { request, reporter } = this.root;
    return (this.#locked ??= reporter.guard(() => {
      const all = this.#division?.providersNeeded() ?? providersNeeded(this.tree());
      const needed = Array.from(all, ([source, constraints]) => ({
        source,
        constraints: [...constraints],
      }));
      return withLockedProviders(
        request.root,
        needed.sort((a, b) => (a.source < b.source ? -1 : 1)),
        request.environment ?? {},
      );
    }));
  }
}

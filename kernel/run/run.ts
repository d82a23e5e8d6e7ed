import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import { SECOND } from "../model/duration.ts";
import { Redactor } from "../model/secrets/redactor.ts";
import type { RunEvent } from "../ports/events.ts";
import type { Language } from "../ports/language.ts";
import type { Plugin, PluginHost } from "../ports/plugin.ts";
import type { Runtime } from "../ports/runtime.ts";
import type { Assignment } from "../ports/spec.ts";
import type { KeptShards } from "../state/stored-index.ts";
import { ProviderPool } from "./providers/pool.ts";
import { States } from "./states.ts";

export interface WorkspaceOptions {
  /** The folder of the spec, as an absolute path. */
  readonly root: string;
  /** Its files do not make the folder a root, as when a spec in another language is about to be written there. */
  readonly ignoredLanguage?: string;
  readonly tags?: Readonly<Record<string, string>>;
  /** In the order of the command line. These two are for a language that takes variables. */
  readonly variables?: readonly Assignment[];
  readonly workspace?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Who runs this, why and how. Recorded, and not verified. A sealed state takes the name from the key. */
  readonly actor: string;
  readonly reason?: string;
  /** Words are quoted for a shell. A string is recorded as it is. */
  readonly command: string | readonly string[];
  readonly parallelism?: number;
  /** Once it aborts, nothing new starts and the providers are asked to stop. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
  /** The same map for each run on one large state, which then unpacks only what has changed. */
  readonly keptShards?: KeptShards;
}

const LONG_WAIT = 5 * SECOND;
const SETTING = /\$settings\.(\w+(?:\.\w+)*)/g;

interface Host extends PluginHost {
  readonly plugins: readonly Plugin[];
  readonly runtime: Runtime;
}

/** The kernel's own side of one command: its plugins, what it has opened, and the secrets that it has seen. */
export class Run {
  readonly redactor = new Redactor();
  readonly states: States;
  readonly providers: ProviderPool;
  readonly #background: Promise<void>[] = [];

  private constructor(
    readonly host: Host,
    readonly options: WorkspaceOptions,
    readonly language: Language,
  ) {
    const [{ root, signal, keptShards }, { redactor, warn }] = [options, this];
    this.states = new States({ host, root, redactor, warn, language, keptShards });
    const outputsOf = this.states.outputsOf.bind(this.states);
    const accessTo = this.states.accessTo.bind(this.states);
    this.providers = new ProviderPool({ root, outputsOf, accessTo }, signal, redactor);
  }

  static async begin(host: Host, options: WorkspaceOptions): Promise<Run> {
    const language = await languageOf(
      options.root,
      host.languages.all().filter(({ name }) => name !== options.ignoredLanguage),
    );
    // To pass over a workspace would be to work on the wrong state.
    if (!language.takesVariables && (options.variables?.length || options.workspace !== undefined)) {
      throw new PravoError("failed", {
        summary: `--var, --var-file and --workspace mean nothing in a root in ${language.name}`,
        next: "Set a tag with -t KEY=VALUE.",
      });
    }
    return new Run(host, options, language);
  }

  readonly warn = (warning: Diagnostic): void => {
    this.options.onEvent?.({ kind: "warning", warning: this.forUser(warning) });
  };

  /** With no secret, and with the settings that it names in the words of the root's language. */
  forUser(diagnostic: Diagnostic): Diagnostic {
    const [masked, { spellSetting }] = [this.redactor.diagnostic(diagnostic), this.language];
    if (!spellSetting) return masked;
    const respelt = (text: string) => text.replace(SETTING, (_, path: string) => spellSetting(path));
    return { ...masked, summary: respelt(masked.summary), next: masked.next && respelt(masked.next) };
  }

  /** `work` is the telling of observers, and must not reject. */
  endAfter(work: Promise<void>): void {
    this.#background.push(work);
  }

  async end(): Promise<void> {
    try {
      await this.providers.close();
      await this.states.close();
    } finally {
      if (this.#background.length > 0) await this.#awaitObservers();
    }
  }

  /** A command that has said all, and does not end, says why. */
  async #awaitObservers(): Promise<void> {
    const over = new AbortController();
    const all = Promise.all(this.#background).then(() => over.abort());
    await this.host.runtime.sleep(LONG_WAIT, over.signal);
    if (!over.signal.aborted)
      this.options.onEvent?.({ kind: "waiting", reason: "an observer has not finished" });
    await all;
  }
}

/** The first that finds a spec there. In a folder with none, the first of all says what it expected. */
async function languageOf(root: string, languages: readonly Language[]): Promise<Language> {
  for (const language of languages) if (await language.detect(root)) return language;
  if (languages[0]) return languages[0];
  throw new PravoError("failed", { summary: "no plugin registers a language" });
}

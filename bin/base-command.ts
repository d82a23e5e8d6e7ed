import { statSync } from "node:fs";
import { userInfo } from "node:os";
import { resolve } from "node:path";
import { Command, type Interfaces } from "@oclif/core";
import { isAttributes, Kernel, PravoError, type Assignment, type Workspace } from "../kernel/host.ts";
import { builtInPlugins } from "../plugins/index.ts";
import { isHclRoot } from "../plugins/terraform/index.ts";
import { CommandFailure, failureDocument } from "./failure.ts";
import { globalFlags, toAssignments, toTags } from "./flags.ts";
import { cliArgs, hasCliArgs } from "./habits/cli-args.ts";
import { mistypedTags } from "./habits/mistyped-tags.ts";
import { respelt, unshielded } from "./habits/spellings.ts";
import { handOver, refuseBroken } from "./installed-plugins/hand-over.ts";
import { endDespiteObservers } from "./installed-plugins/lingering.ts";
import { CUE, HCL, type Style } from "./render/values.ts";
import { identitySource } from "./terminal/passphrase.ts";
import { Progress } from "./terminal/progress.ts";
import { Screen, type Line } from "./terminal/screen.ts";

type Parsed<T extends typeof Command> = Interfaces.InferredFlags<typeof globalFlags & T["flags"]>;

/** The flags that mean the same in every command that has them. */
type Common = Interfaces.InferredFlags<typeof globalFlags> & {
  readonly parallelism?: number;
  readonly "show-sensitive"?: boolean;
  readonly whole?: boolean;
};

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A wrapper such as npx passes on a Ctrl-C that pravo gets as well. So soon, it is no second request. */
const SIGNAL_ECHO = 500;

/** Parses the flags, opens the root and prints. All else is the kernel's. */
export abstract class BaseCommand<T extends typeof Command> extends Command {
  static override baseFlags = globalFlags;

  protected flags!: Parsed<T>;
  protected args!: Interfaces.InferredArgs<T["args"]>;
  /** For people. Under --json that is stderr, and stdout gets the document alone. */
  protected screen!: Screen;
  protected progress!: Progress;
  /** False for a command that does without a state which it cannot open. */
  protected readonly mayAskPassphrase: boolean = true;
  #common!: Common;
  #variables: readonly Assignment[] = [];
  /** As it was typed, with the words that the environment adds where they take effect. */
  #commandLine = process.argv.slice(2);
  #stdout!: Screen;
  /** That of the root, once one is open. */
  #notation = CUE;
  #isParsed = false;
  #isObserved = false;
  /** Under --json the answer waits for the end, so that an error after it joins the same document. */
  #answer: { readonly document: unknown } | undefined;
  #ifFailed: { readonly fields: object; readonly lines: readonly Line[] } = { fields: {}, lines: [] };

  override async init(): Promise<void> {
    const { flags, strict } = this.ctor;
    // oclif would fill a missing argument from stdin, and take the answer to a confirmation for a plan file.
    const args = Object.fromEntries(
      Object.entries({ ...this.ctor.args }).map(([name, arg]) => [name, { ...arg, ignoreStdin: true }]),
    );
    const all = { ...globalFlags, ...flags };
    const implied = await this.#fromEnvironment(respelt(this.argv, all));
    if (implied.length > 0) this.#commandLine = [...(this.id ?? "").split(":"), ...implied, ...this.argv];
    const words = respelt([...implied, ...this.argv], all);
    const parsed = await this.parse({ flags, args, strict, baseFlags: globalFlags }, words);
    const values = Object.entries(parsed.flags).map(([name, value]) => [name, unshielded<unknown>(value)]);
    this.#common = this.flags = Object.fromEntries(values) as Parsed<T> & Common;
    this.args = parsed.args as Interfaces.InferredArgs<T["args"]>;
    this.#variables = toAssignments(
      parsed.raw.map((token) => ({ ...token, input: unshielded(token.input) })),
    );

    const stderr = new Screen(process.stderr, !this.#common["no-color"]);
    this.#stdout = new Screen(process.stdout, !this.#common["no-color"]);
    this.screen = this.#common.json ? stderr : this.#stdout;
    this.progress = new Progress(this.screen, stderr);
    this.#isParsed = true;
  }

  /** A root in another language is no business of Terraform's variables. */
  async #fromEnvironment(typed: readonly string[]): Promise<string[]> {
    if (!hasCliArgs(process.env)) return [];
    const chdir = typed.includes("--chdir") ? typed[typed.indexOf("--chdir") + 1] : undefined;
    const root = resolve(unshielded(chdir ?? typed.find((word) => /^-C./.test(word))?.slice(2) ?? "."));
    const isTerraform = await this.builtInKernel().run({ root, actor: "", command: "" }, (workspace) =>
      Promise.resolve(isHclRoot(workspace)),
    );
    return isTerraform ? cliArgs(this.id ?? "", process.env) : [];
  }

  /** The launcher reports errors, and chooses the exit code. */
  protected override catch(error: Error): Promise<never> {
    if (!this.#isParsed) return Promise.reject(error);
    const { fields, lines } = this.#ifFailed;
    const answer = this.#answer?.document;
    const document = this.#common.json ? { ...(isAttributes(answer) ? answer : {}), ...fields } : undefined;
    return Promise.reject(new CommandFailure(error, { document, closing: { screen: this.screen, lines } }));
  }

  protected override finally(error: Error | undefined): Promise<void> {
    if (this.#answer && !error) this.#stdout.printJson(this.#answer.document);
    if (this.#isObserved) endDespiteObservers();
    return Promise.resolve();
  }

  /** If the command fails from here on, its document has these fields too, and `lines` follow the errors. */
  protected ifFailed(fields: object, lines: readonly Line[] = []): void {
    this.#ifFailed = { fields: { ...this.#ifFailed.fields, ...fields }, lines };
  }

  protected get reveal(): Style {
    const { "show-sensitive": showSensitive = false, whole } = this.#common;
    return { showSensitive, whole, notation: this.#notation };
  }

  /** Paths on the command line are relative to the root, as if pravo had been started there. */
  protected pathOf(...typed: string[]): string {
    return resolve(this.#common.chdir ?? ".", ...typed);
  }

  protected print(lines: readonly Line[]): void {
    this.progress.clear();
    this.screen.print(lines);
  }

  /** The command's answer: `document` under --json, and `lines` otherwise. */
  protected answer(document: () => unknown, lines: () => readonly Line[]): void {
    this.progress.clear();
    if (!this.#common.json) this.#stdout.print(lines());
    else this.#answer = { document: document() };
  }

  protected builtInKernel(): Kernel {
    const { cacheDir, configDir } = this.config;
    const identity = this.mayAskPassphrase ? identitySource(configDir) : { configDir, env: process.env };
    return new Kernel(builtInPlugins({ cacheDir, env: process.env, identity }));
  }

  /** With the installed plugins too. One that does not load stops the command. */
  protected async kernel(): Promise<Kernel> {
    const kernel = this.builtInKernel();
    refuseBroken(await handOver(this.config, kernel));
    return kernel;
  }

  protected async inRoot<R>(job: (workspace: Workspace) => Promise<R>, ignoredLanguage?: string): Promise<R> {
    const { chdir = ".", tag, workspace, actor, reason, parallelism } = this.#common;
    const root = this.pathOf();
    if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
      throw new PravoError("failed", {
        summary: `${chdir} is not a folder`,
        next: "Give -C the folder that holds the spec.",
      });
    }

    const kernel = await this.kernel();
    this.#isObserved = kernel.hooks.afterApply.taps.length + kernel.hooks.onEvent.taps.length > 0;
    const interruption = new AbortController();
    let signalledAt: number | undefined;
    const onSignal = () => {
      if (Date.now() - (signalledAt ??= Date.now()) > SIGNAL_ECHO) this.#quit();
      if (interruption.signal.aborted) return;
      this.progress.notify([
        "Stopping: nothing new starts, and what is running is recorded. Interrupt again to quit at once.",
      ]);
      interruption.abort();
    };
    for (const signal of SIGNALS) process.on(signal, onSignal);

    const options = {
      root,
      ignoredLanguage,
      tags: toTags(tag),
      variables: this.#variables,
      workspace,
      env: process.env,
      actor: actor ?? systemUser(),
      reason,
      command: ["pravo", ...this.#commandLine],
      parallelism,
      signal: interruption.signal,
      onEvent: this.progress.onEvent,
    };
    try {
      return await kernel.run(options, (opened) => {
        if (isHclRoot(opened)) this.#notation = HCL;
        for (const warning of mistypedTags(this.argv, tag)) opened.warn(warning);
        return job(opened);
      });
    } finally {
      this.progress.clear();
      for (const signal of SIGNALS) process.off(signal, onSignal);
    }
  }

  #quit(): never {
    const error = new PravoError("failed", { summary: "interrupted twice, so it quit at once" });
    if (this.#common.json) this.#stdout.printJson(failureDocument(error));
    process.exit(1);
  }
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return process.env.USER ?? "unknown";
  }
}

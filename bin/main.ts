import { fileURLToPath } from "node:url";
import { Config, Errors, run, settings } from "@oclif/core";
import { PravoError } from "../kernel/host.ts";
import { CommandFailure, EXIT_CODES, failureDocument, type Epilogue } from "./failure.ts";
import { openPackages } from "./installed-plugins/hand-over.ts";
import { diagnosticLines } from "./render/diagnostics.ts";
import { Screen } from "./terminal/screen.ts";
import { rewordUsage, usageError } from "./usage.ts";

const MOST_ERRORS = 20;

export async function main(argv: readonly string[], launcher: string): Promise<void> {
  settings.enableAutoTranspile = false;
  // A reader that has gone away, as `head` does, must not end an apply half-way.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

  try {
    const words = withCommandFirst(argv);
    const config = await Config.load({ root: fileURLToPath(launcher), userPlugins: false });
    // No plugin's code runs ahead of the commands that replace or remove it.
    if (words[0] !== "plugins") await openPackages(config);
    await run(words, config).catch(async (thrown: unknown) => {
      throw await rewordUsage(thrown, argv, words, config);
    });
  } catch (thrown) {
    if (thrown instanceof CommandFailure) report(explained(thrown.thrown), thrown.epilogue, argv);
    else report(explained(thrown), { document: asksForJson(argv) ? {} : undefined }, argv);
  }
}

function report(error: PravoError, { document, closing }: Epilogue, argv: readonly string[]): void {
  const { failure, diagnostics } = error;
  const shown = diagnostics.slice(0, MOST_ERRORS).map((diagnostic) => diagnosticLines("Error", diagnostic));
  if (diagnostics.length > MOST_ERRORS)
    shown.push([`... and ${diagnostics.length - MOST_ERRORS} more errors.`]);
  const screen = new Screen(process.stderr, !argv.some((word) => /^--?no-color$/.test(word)));
  screen.print(shown.flatMap((lines, i) => (i === 0 ? lines : ["", ...lines])));
  closing?.screen.print(closing.lines);
  if (document) new Screen(process.stdout, false).printJson({ ...document, ...failureDocument(error) });
  process.exitCode = EXIT_CODES[failure];
}

/** For a failure that comes before the flags are parsed. */
function asksForJson(argv: readonly string[]): boolean {
  const words = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined);
  return words.some((word) => /^--json($|=(?!false$))/.test(word));
}

/** oclif takes flags only after the command. */
export function withCommandFirst(argv: readonly string[]): string[] {
  const rest = [...argv];
  const leading: string[] = [];
  for (let word = rest[0]; word !== undefined; word = rest[0]) {
    if (/^(-C|-t|--?(chdir|tag|var|var-file|workspace|actor|reason))$/.test(word))
      leading.push(...rest.splice(0, 2));
    else if (/^(--?no-color$|--json$|--?(chdir|tag|var|var-file|workspace|actor|reason)=|-[Ct].)/.test(word))
      leading.push(...rest.splice(0, 1));
    else break;
  }
  // They stay ahead of the other flags, since the last --var of a name wins.
  const firstFlag = rest.findIndex((word, i) => i > 0 && word.startsWith("-"));
  if (rest.length > 0) rest.splice(firstFlag < 0 ? rest.length : firstFlag, 0, ...leading);
  return rest;
}

function explained(thrown: unknown): PravoError {
  if (thrown instanceof PravoError) return thrown;
  if (thrown instanceof Errors.CLIError) return usageError(thrown.message.split("\n"));
  const detail = thrown instanceof Error ? thrown.stack : String(thrown);
  return new PravoError("failed", { summary: "pravo met an error that it does not expect", detail });
}

import { createInterface } from "node:readline";
import { PravoError } from "../../kernel/host.ts";
import { toned, type Screen } from "./screen.ts";

/** Returns only if the user answers "yes". */
export async function confirm(screen: Screen, question: string, signal?: AbortSignal): Promise<void> {
  screen.print([toned("bold", question)]);
  screen.write('Only "yes" goes on: ');

  const input = createInterface({ input: process.stdin, signal });
  const answer = await new Promise<string | undefined>((resolve) => {
    input.once("line", resolve).once("close", () => resolve(undefined));
  });
  input.close();
  screen.print([""]);

  if (answer?.trim() === "yes") return;
  const isUnattended = answer === undefined && !signal?.aborted;
  throw new PravoError("failed", {
    summary: isUnattended
      ? "nobody confirmed the plan, so nothing was changed"
      : "cancelled; nothing was changed",
    next: isUnattended ? "Where nobody can answer, pass --auto-approve, or apply a saved plan." : undefined,
  });
}

import { useEffect, useState } from "preact/hooks";

/** In milliseconds. */
const ACKNOWLEDGEMENT = 2000;

/** A line for a shell, with a button that copies it. */
export function Command({ line }: { line: string }) {
  const [outcome, setOutcome] = useState<string>();
  useEffect(() => {
    const timer = outcome ? setTimeout(() => setOutcome(undefined), ACKNOWLEDGEMENT) : undefined;
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = () =>
    void navigator.clipboard.writeText(line).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not allowed"),
    );
  return (
    <span class="command-line">
      <code>{line}</code>{" "}
      <button title="Copy the command" aria-live="polite" onClick={copy}>
        {outcome ?? "Copy"}
      </button>
    </span>
  );
}

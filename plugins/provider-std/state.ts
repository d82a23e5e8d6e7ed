import { isAttributes, parsePath, secretPaths, PravoError, UNKNOWN } from "../../kernel/index.ts";
import type { Path, Value } from "../../kernel/index.ts";
import type { DataSource } from "./resource.ts";

const LOCAL = "local";

export const state: DataSource = {
  schema: {
    version: 0,
    description: "Reads the outputs of another root's state.",
    attributes: {
      state: {
        type: "dynamic",
        required: true,
        description: "Where it is, as in that root's `$settings.state`. A path starts from this root.",
      },
      outputs: { type: "dynamic", computed: true, description: "By name. A sensitive one stays sensitive." },
    },
  },

  check({ state }) {
    if (state === UNKNOWN) return undefined;
    // The default path would name this root's own state.
    if (isAttributes(state) && ((state.backend ?? LOCAL) !== LOCAL || "path" in state)) return undefined;
    return {
      summary: "state must say where the other state is",
      path: ["state"],
      next: 'Write state: path: "../network/pravo.state", or give it a pravo.#S3State.',
    };
  },

  async query({ config, markSensitive }, { outputsOf }) {
    const settings = isAttributes(config.state) ? config.state : {};
    const { backend } = settings;
    const outputs = await outputsOf?.({
      ...settings,
      backend: typeof backend === "string" ? backend : LOCAL,
    });
    if (!outputs) {
      throw new PravoError("failed", {
        summary: "there is no state in that place",
        path: ["state"],
        next: "Apply the other root first, or correct where its state is.",
      });
    }

    const placed = [...outputs].map(([address, output]) => ({
      ...output,
      path: parsePath(address) ?? [address],
    }));
    for (const { path, ...marks } of placed) {
      for (const secret of secretPaths(marks)) markSensitive(["outputs", ...path, ...secret]);
      for (const echo of marks.echoes ?? []) markSensitive(["outputs", ...path, ...echo], { isEcho: true });
    }
    return { outputs: nest(placed) };
  },
};

interface Placed {
  readonly path: Path;
  readonly value: Value;
}

/** An output declared as `web.url` or `ids[0]` is read by the same path. */
function nest(outputs: readonly Placed[]): Value {
  const whole = outputs.find(({ path }) => path.length === 0);
  if (whole) return whole.value;

  const parts = new Map<string | number, Placed[]>();
  for (const { path, value } of outputs) {
    const [step = "", ...rest] = path;
    const siblings = parts.get(step) ?? [];
    siblings.push({ path: rest, value });
    parts.set(step, siblings);
  }
  const indexes = [...parts.keys()].filter((step) => typeof step === "number");
  if (indexes.length === 0) return Object.fromEntries([...parts].map(([name, inner]) => [name, nest(inner)]));

  const length = indexes.reduce((highest, index) => Math.max(highest, index)) + 1;
  return Array.from({ length }, (_, index) => nest(parts.get(index) ?? [{ path: [], value: null }]));
}

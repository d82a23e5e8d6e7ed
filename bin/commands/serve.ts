import { once } from "node:events";
import { statSync } from "node:fs";
import { Args, Flags } from "@oclif/core";
import type { Kernel, Workspace } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { parallelism } from "../flags.ts";
import { readPlanFile } from "../plan-files.ts";
import { startViewer, type Subject } from "../viewer/index.ts";

/** In milliseconds. */
const LINGERING = 1000;

export default class Serve extends BaseCommand<typeof Serve> {
  static override summary = "Show the estate and its plans in a browser, until Ctrl-C";
  static override examples = [
    { description: "Print the viewer's URL, and serve it", command: "pravo serve" },
    {
      description: "Show a plan file, on a port of your choice",
      command: "pravo serve app.plan --port 8080",
    },
  ];
  static override args = { file: Args.string({ description: "A plan file to show" }) };
  static override flags = {
    port: Flags.integer({
      min: 0,
      max: 65_535,
      default: 0,
      helpValue: "N",
      summary: "The port on 127.0.0.1; 0 picks a free one",
    }),
    ...parallelism,
  };

  #kernel: Promise<Kernel> | undefined;

  /** One for all jobs, so that a passphrase is asked for once. */
  protected override kernel(): Promise<Kernel> {
    return (this.#kernel ??= super.kernel());
  }

  async run(): Promise<void> {
    try {
      await this.inRoot((home) => this.#serve(home));
    } finally {
      // Every apply has ended. A reading that waits for a store which hangs must not keep the process.
      setTimeout(() => process.exit(), LINGERING).unref();
    }
  }

  async #serve(home: Workspace): Promise<void> {
    const { signal } = home.options;
    const stopped = signal && !signal.aborted ? once(signal, "abort") : Promise.resolve();
    const starting = this.#subject(home).then((subject) => startViewer(subject, this.flags.port));
    const viewer = await Promise.race([starting, stopped.then(() => undefined)]);
    if (!viewer) return;
    this.print([viewer.url]);
    await stopped;
    await viewer.close();
  }

  async #subject(home: Workspace): Promise<Subject> {
    const kernel = await this.kernel();
    const file = this.args.file === undefined ? undefined : this.#file(this.args.file);
    // The tags of a plan may choose its state.
    const inputs = (await file?.read(home))?.plan.inputs;
    const pinned = (workspace: Workspace) => (inputs ? workspace.pinnedTo(inputs) : workspace);

    const shared = { ...home.options, onEvent: undefined, keptShards: new Map() };
    const open: Subject["open"] = (job, options) =>
      kernel.run({ ...shared, ...options }, (workspace) => job(pinned(workspace)));
    return { home: pinned(home), open, file };
  }

  #file(name: string): Subject["file"] {
    const path = this.pathOf(name);
    return {
      name,
      version: () => String(statSync(path, { throwIfNoEntry: false })?.ctimeMs),
      read: (workspace) => readPlanFile(workspace, name, path),
    };
  }
}

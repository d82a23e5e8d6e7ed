import { Args, Flags } from "@oclif/core";
import {
  formatPath,
  idOf,
  parseDuration,
  shown,
  showResource,
  showRevision,
  timestamp,
  type Former,
  type Recorded,
  type Workspace,
} from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, reveal, toAddress } from "../../flags.ts";
import { toned } from "../../terminal/screen.ts";

const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s?(Z|[+-]\d\d:\d\d)?)?$/i;

/** A time without a zone is in UTC, as all that pravo prints are. */
const timeFlag = Flags.custom<number>({
  helpValue: "TIME",
  parse(text) {
    const [, date = "", clock = "00:00", zone = "Z"] = INSTANT.exec(text) ?? [];
    const age = parseDuration(text);
    // Date.parse would take the 30th of February for a day in March.
    const isDate = new Date(date).getUTCDate() === Number(date.slice(-2));
    const time = age !== undefined ? Date.now() - age : isDate ? Date.parse(`${date}T${clock}${zone}`) : NaN;
    if (!Number.isNaN(time)) return Promise.resolve(time);
    throw new Error(
      `${JSON.stringify(text)} is not a time such as 2026-03-02, 2026-03-02T09:30Z, or 7d for a week ago`,
    );
  },
});

export default class StateShow extends BaseCommand<typeof StateShow> {
  static override summary = "Print the record of one resource, as it is or as it was";
  static override examples = [
    { description: "Print a resource", command: "pravo state show aws_instance.web" },
    { description: "Print it as it was a week ago", command: "pravo state show aws_instance.web --at 7d" },
  ];
  static override args = { address: Args.string({ required: true, description: "The resource" }) };
  static override flags = {
    revision: Flags.integer({ min: 1, helpValue: "N", summary: "Print this revision", exclusive: ["at"] }),
    at: timeFlag({ summary: "Print it as it was at this time, or so long ago" }),
    ...json,
    ...reveal,
  };

  async run(): Promise<void> {
    const found = await this.inRoot((workspace) => this.#find(workspace));
    const { address: addr, resource, revision, changed, attributes: marked } = found;
    const [current, until] = "until" in found ? [undefined, found.until] : [found, undefined];
    const { type, edges, tainted = false } = resource;
    const deposed = (current?.resource.deposed ?? []).map((old) => ({
      type: old.type,
      id: idOf(old) ?? null,
    }));
    const drifted = current?.drifted ?? false;
    const { address, source, version } = resource.provider;
    const attributes = shown(marked, this.reveal);
    const notes = [
      `${type}, revision ${revision}, from ${source} v${version} (${address})`,
      changed && `${until ? "" : "last "}applied by ${changed.actor} at ${changed.time} [txn ${changed.txn}]`,
      until && `in force until ${until.time} [txn ${until.txn}]`,
      edges.length > 0 && `depends on ${edges.join(", ")}`,
      tainted && `tainted: its create failed part-way${until ? "" : ", and the next plan replaces it"}`,
      ...deposed.map(
        (old) =>
          `deposed: the ${old.type} that it replaced${old.id ? ` (id ${old.id})` : ""} still exists, and the next apply destroys it`,
      ),
      drifted && "drifted: a read found the real object otherwise",
      until &&
        this.reveal.showSensitive &&
        marked.sensitive.length > 0 &&
        "an earlier revision keeps no secret",
    ];
    const { notation } = this.reveal;
    const sensitive = marked.sensitive.map(formatPath);
    this.answer(
      () => ({
        addr,
        type,
        revision,
        attributes,
        sensitive,
        provider: { address, source, version },
        depends_on: edges,
        tainted,
        deposed,
        drifted,
        last_applied: changed ?? null,
        until,
      }),
      () => [
        ...notes.flatMap((note) => (note ? toned("dim", `// ${note}`) : [])),
        ...notation.lines(attributes, notation.head(addr)),
      ],
    );
  }

  async #find(workspace: Workspace): Promise<Recorded | Former> {
    const address = toAddress(workspace, this.args.address);
    const { revision, at } = this.flags;
    const moment = revision !== undefined ? { revision } : at !== undefined && { time: timestamp(at) };
    return (moment && (await showRevision(workspace, address, moment))) || showResource(workspace, address);
  }
}

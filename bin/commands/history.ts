import { Args, Flags } from "@oclif/core";
import { parsePath, readRevisions, shellWord, type Path } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { json, toAddress, whole } from "../flags.ts";
import { revisionLines } from "../render/revisions.ts";
import { pageDocument } from "../revisions.ts";

const pathFlag = Flags.custom<Path>({
  helpValue: "PATH",
  parse(text) {
    const path = parsePath(text);
    if (path) return Promise.resolve(path);
    throw new Error(`${JSON.stringify(text)} is not an attribute such as size, tags.Name or rules[0].port`);
  },
});

export default class History extends BaseCommand<typeof History> {
  static override summary = "Print each revision of a resource, latest first: who made it, why, and the diff";
  static override examples = [
    { description: "Print the latest revisions", command: "pravo history aws_instance.web" },
    {
      description: "Find who changed one attribute",
      command: "pravo history aws_instance.web --attribute instance_type",
    },
  ];
  static override args = { address: Args.string({ required: true, description: "The resource" }) };
  static override flags = {
    attribute: pathFlag({ summary: "Print only the revisions that changed this attribute" }),
    limit: Flags.integer({ min: 1, default: 20, helpValue: "N", summary: "How many revisions to print" }),
    before: Flags.integer({ min: 1, helpValue: "ENTRY", summary: "Start before this entry of the log" }),
    ...json,
    ...whole,
  };

  async run(): Promise<void> {
    const { attribute: path, limit, before } = this.flags;
    const { address, page } = await this.inRoot(async (workspace) => {
      const address = toAddress(workspace, this.args.address);
      return { address, page: await readRevisions(workspace, address, { limit, before, path }) };
    });
    const { revisions, next } = page;
    this.answer(
      () => pageDocument(address, page),
      () => {
        if (revisions.length === 0)
          return [`The history of ${address} holds no ${path ? "change of that attribute" : "revision"}.`];
        const more =
          next &&
          `To see earlier revisions, run it again as: history ${shellWord(next.address)} --before ${next.before}`;
        return [
          ...revisions.flatMap((revision, i) => [
            ...(i > 0 ? [""] : []),
            ...revisionLines(revision, this.reveal),
          ]),
          ...(more ? ["", more] : []),
        ];
      },
    );
  }
}

import { Args } from "@oclif/core";
import { listSome, PravoError } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { json } from "../flags.ts";
import { cueSchemaLines } from "../render/schema-cue.ts";
import { hclSchemaLines } from "../render/schema-hcl.ts";
import { HCL } from "../render/values.ts";
import { toned } from "../terminal/screen.ts";

const MODES = ["resource", "data", "ephemeral"] as const;

export default class Schema extends BaseCommand<typeof Schema> {
  static override summary = "Print the attributes of a resource type or data source";
  static override examples = [
    { description: "See what a type takes and gives", command: "pravo schema aws_vpc" },
  ];
  static override args = { type: Args.string({ required: true, description: "Such as aws_vpc" }) };
  static override flags = json;

  async run(): Promise<void> {
    const { type } = this.args;
    const packages = await this.inRoot((workspace) => workspace.packages());
    const found = packages.flatMap(({ source, version, schemas }) =>
      MODES.flatMap((mode) => {
        const schema = schemas.schema(mode, type);
        return schema ? [{ provider: source, version, mode, schema }] : [];
      }),
    );

    if (found.length === 0) {
      const types = [
        ...new Set(packages.flatMap(({ schemas }) => MODES.flatMap((mode) => schemas.types(mode)))),
      ].sort();
      const near = types.filter(
        (candidate) => candidate.includes(type) || candidate.startsWith(type.slice(0, -2)),
      );
      throw new PravoError("failed", {
        summary: `no provider of this spec has the type ${type}`,
        next:
          types.length > 0
            ? `There are: ${listSome(near.length > 0 ? near : types)}.`
            : 'Add a provider to the spec, and run "pravo init".',
      });
    }
    this.answer(
      () => ({
        type,
        schemas: found.map(({ provider, version, mode, schema }) => ({
          provider,
          version,
          mode,
          attributes: schema.attributes,
        })),
      }),
      () =>
        found.flatMap(({ provider, version, mode, schema }) => [
          toned("dim", `// ${provider} v${version}`),
          ...(this.reveal.notation === HCL ? hclSchemaLines : cueSchemaLines)(mode, type, schema).map(
            (line, i) => {
              if (i === 0) return toned("bold", line);
              return line.trimStart().startsWith("//") ? toned("dim", line) : line;
            },
          ),
        ]),
    );
  }
}

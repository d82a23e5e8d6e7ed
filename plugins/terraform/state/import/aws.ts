// What the AWS provider needs beyond the general rules. Most of its settings can be told from its objects.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ensure, isNested, partOf, partsOf, type Attributes, type Schema } from "../../../../kernel/host.ts";

export const AWS = "hashicorp/aws";

/** The region that most of these objects are in, and the tags that all of them got from `default_tags`. */
export function awsSettings(objects: readonly Attributes[]): Attributes {
  const regions = new Map<string, { objects: number }>();
  for (const { region, arn } of objects) {
    const named = typeof region === "string" ? region : typeof arn === "string" && arn.split(":")[3];
    if (named) ensure(regions, named, () => ({ objects: 0 })).objects++;
  }
  const [[region] = []] = [...regions].sort(([, a], [, b]) => b.objects - a.objects);

  const inherited = objects.flatMap(({ tags, tags_all: all = null }) =>
    partsOf(all).filter(([name]) => partOf(tags, name) === undefined),
  );
  const tagged = objects.filter(({ tags_all: all }) => all);
  const defaults = [...new Map(inherited)].filter(([name]) =>
    tagged.every(({ tags_all: all }) => partOf(all, name) !== undefined),
  );
  return {
    ...(region !== undefined && { region }),
    ...(defaults.length > 0 && { default_tags: [{ tags: Object.fromEntries(defaults) }] }),
  };
}

/** Settings under which it plans with no account: each service is a server of ours, which refuses every call. */
export async function withoutAccount(
  schema: Schema,
  settings: Attributes,
): Promise<{ settings: Attributes; close: () => void }> {
  const server = createServer((_, response) => response.writeHead(403, { connection: "close" }).end());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const endpoints = schema.attributes.endpoints?.type;
  const services = isNested(endpoints) ? endpoints.attributes : {};
  return {
    close: () => void server.close(),
    settings: {
      region: settings.region ?? "us-east-1",
      default_tags: settings.default_tags ?? null,
      access_key: "none",
      secret_key: "none",
      s3_use_path_style: true,
      skip_credentials_validation: true,
      skip_metadata_api_check: true,
      skip_region_validation: true,
      skip_requesting_account_id: true,
      endpoints: [Object.fromEntries(Object.keys(services).map((service) => [service, url]))],
    },
  };
}

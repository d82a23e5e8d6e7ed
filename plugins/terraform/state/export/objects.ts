import {
  attributeOf,
  isComputedOnly,
  isSet,
  replaceAt,
  secretPaths,
  typeOfObject,
  typeOfPart,
  type Attributes,
  type Path,
  type Resource,
  type Schema,
  type Type,
  type Value,
} from "../../../../kernel/host.ts";
import { VALUE_TYPE } from "../addresses.ts";
import type { Origin } from "../origin.ts";
import { withType, type Extras } from "../values.ts";

/** The fields of one object in a Terraform state that come from the object itself. */
export async function objectOf(
  resource: Resource,
  origin: Origin | undefined,
  schema: () => Promise<Schema | undefined>,
) {
  const { data, identity, dynamicTypes = [] } = (resource.private ?? {}) as Extras;
  const typed = dynamicTypes.reduceRight<Value>(
    (attributes, [path, type]) => replaceAt(attributes, [path], (value) => ({ value, type })),
    resource.attributes,
  );
  const added = secretPaths(resource).filter(([name]) => !origin?.secretIn.includes(String(name)));
  const block = added.length > 0 ? await schema() : undefined;
  return {
    schema_version: resource.schemaVersion,
    attributes: resource.type === VALUE_TYPE.pravo ? asTerraformData(resource.attributes, origin) : typed,
    sensitive_attributes: [...(origin?.marks ?? []), ...added.flatMap((path) => markOf(path, block))],
    identity_schema_version: identity?.version,
    identity: identity?.attributes,
    private: data,
  };
}

function asTerraformData(
  { id = null, input = null, output = null }: Attributes,
  origin?: Origin,
): Attributes {
  const { inputType, triggers = null } = origin?.builtIn ?? {};
  return {
    id,
    input: withType(input, inputType),
    output: withType(output, inputType),
    triggers_replace: triggers,
  };
}

/** None for a computed copy of a secret: Terraform does not follow those, and would plan to unmark it. */
function markOf(path: Path, schema: Schema | undefined): Value[] {
  const attribute = schema && attributeOf(schema, path[0] ?? "");
  if (isComputedOnly(attribute) && !attribute?.sensitive) return [];

  const steps: Value[] = [];
  let type: Type | undefined = schema && typeOfObject(schema);
  for (const step of path) {
    if (isSet(type)) break;
    const isMap = typeof type === "object" && (type.kind === "nested" ? type.nesting : type.kind) === "map";
    const isIndex = isMap || typeof step === "number";
    steps.push(isIndex ? { type: "index", value: withType(step) } : { type: "get_attr", value: step });
    type = typeOfPart(type, step);
  }
  return [steps];
}

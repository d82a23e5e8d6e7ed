import fc from "fast-check";
import { lookup, output, thing, type Blueprint } from "./blueprint.ts";

const rarely = <T>(value: fc.Arbitrary<T>) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, value);

/** A node that may read any other. `blueprintOf` drops the reads that would close a cycle. */
function sketchOf(names: readonly string[]) {
  const name = fc.constantFrom(...names);
  return fc.record({
    isAbsent: fc.constantFrom(false, false, true),
    rank: fc.nat(2),
    size: fc.nat(2),
    zone: rarely(fc.constant("west")),
    parent: rarely(name),
    links: fc.array(fc.tuple(name, fc.constantFrom("id", "id", "etag", "name")), {
      minLength: 1,
      maxLength: 3,
    }),
    looksUp: rarely(name),
    dependsOn: rarely(name),
    ignoresSize: rarely(fc.boolean()),
    createsFirst: rarely(fc.constant(true)),
    output: rarely(fc.constantFrom("id", "etag")),
  });
}

function blueprintOf(sketches): Blueprint {
  const present = Object.keys(sketches).filter((name) => !sketches[name].isAbsent);
  const order = present.sort((a, b) => sketches[a].rank - sketches[b].rank);
  const blueprint = {};
  for (const name of order) {
    const {
      size,
      zone = null,
      parent,
      looksUp,
      dependsOn,
      ignoresSize,
      createsFirst,
      ...sketch
    } = sketches[name];
    const links = sketch.links.filter(([other]) => other in blueprint).map((path) => `@${path.join(".")}`);
    if (looksUp in blueprint) {
      blueprint[`${name}_lookup`] = lookup(`@${looksUp}.id`);
      links.push(`@${name}_lookup.id`);
    }
    blueprint[name] = thing(
      { size, zone, links, parent: parent in blueprint ? `@${parent}.id` : null },
      {
        dependsOn: dependsOn in blueprint ? [dependsOn] : [],
        lifecycle: {
          ...(ignoresSize && { ignoreChanges: [["size"]] }),
          ...(createsFirst && { createBeforeDestroy: true }),
        },
      },
    );
    if (sketch.output) blueprint[`${name}_output`] = output(`@${name}.${sketch.output}`);
  }
  return blueprint;
}

/** A random spec, and then `count` checkouts that each differ from it by a few edits. */
export function checkoutsOf(names: readonly string[], count: number): fc.Arbitrary<Blueprint[]> {
  const sketch = sketchOf(names);
  const fields = [
    "isAbsent",
    "isAbsent",
    "isAbsent",
    "size",
    "size",
    "zone",
    "parent",
    "links",
    "dependsOn",
    undefined,
  ];
  const edits = fc.array(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...fields), sketch), {
    minLength: 1,
    maxLength: 3,
  });
  const base = fc.record(Object.fromEntries(names.map((name) => [name, sketch])));

  return fc.tuple(base, fc.array(edits, { minLength: count, maxLength: count })).map(([sketches, branches]) =>
    [[], ...branches].map((branch) => {
      const edited = { ...sketches };
      for (const [name, field, other] of branch) {
        const value = field === "isAbsent" ? !edited[name]?.isAbsent : field && other[field];
        edited[name] = field ? { ...other, ...edited[name], [field]: value } : other;
      }
      return blueprintOf(edited);
    }),
  );
}

import { parseJson } from "./json.ts";
import { parsePath } from "./paths.ts";
import type { Packed } from "./protocol.ts";

/** Thrown to stop a hook that reads an unknown. By then the read is on record. */
export class UnknownValue extends Error {}

export type OnUnknown = (read: UnknownValue) => void;

type Head = Packed["head"];

interface Opened {
  readonly unknown: readonly string[];
  readonly config_unknown?: readonly string[];
  readonly provisioners?: readonly Opened[];
  /** Of a resource. */
  readonly provider?: Opened;
}

/** A change, an output or a resource as a policy sees it. Each unknown in it is a trap. */
export function unpack({ head, text }: Packed, onUnknown: OnUnknown): object {
  return new Proxy({ ...head }, new Unpacker(text, onUnknown));
}

/** Parses the text when anything beyond the head is asked for. */
class Unpacker implements ProxyHandler<Head> {
  #whole: object | undefined;

  constructor(
    private readonly text: string,
    private readonly onUnknown: OnUnknown,
  ) {}

  get(head: Head, key: string): unknown {
    return (Object.hasOwn(head, key) ? head : this.#open(head))[key as never];
  }

  has(head: Head, key: string): boolean {
    return key in this.#open(head);
  }

  ownKeys(head: Head): (string | symbol)[] {
    return Reflect.ownKeys(this.#fill(head));
  }

  getOwnPropertyDescriptor(head: Head, key: string): PropertyDescriptor | undefined {
    return Reflect.getOwnPropertyDescriptor(this.#fill(head), key);
  }

  preventExtensions(head: Head): boolean {
    return Reflect.preventExtensions(this.#fill(head));
  }

  /** A proxy may report only the fields that its target has. Copying them is slow, so plain reads do without. */
  #fill(head: Head): object {
    if ("unknown" in head) return head;
    return Object.defineProperties(head, Object.getOwnPropertyDescriptors(this.#open(head)));
  }

  #open(head: Head): object {
    if (this.#whole) return this.#whole;
    const whole = parseJson(this.text) as Opened;
    for (const path of whole.unknown) this.#guard(whole, head, whole.provider ? "attributes" : "after", path);
    for (const path of whole.provider?.unknown ?? []) this.#guard(whole, head, "provider.settings", path);
    for (const path of whole.config_unknown ?? []) this.#guard(whole, head, "config", path);
    for (const [i, { unknown }] of whole.provisioners?.entries() ?? [])
      for (const path of unknown) this.#guard(whole, head, `provisioners[${i}].config`, path);
    return (this.#whole = whole);
  }

  #guard(whole: Opened, head: Head, side: string, path: string): void {
    setTrap(whole, [...parsePath(side), ...parsePath(path)], () => {
      const place = path === "" || path.startsWith("[") ? side + path : `${side}.${path}`;
      const error = new UnknownValue(`${place} of ${head.addr ?? head.name ?? ""} is unknown`);
      this.onUnknown(error);
      throw error;
    });
  }
}

/** An enumerable getter, so that spreading, iterating and `JSON.stringify` all spring it. */
function setTrap(holder: object, [step = "", ...rest]: (string | number)[], trap: () => never): void {
  const part: unknown = Object.getOwnPropertyDescriptor(holder, step)?.value;
  if (rest.length > 0 && typeof part === "object" && part !== null) setTrap(part, rest, trap);
  else Object.defineProperty(holder, step, { enumerable: true, configurable: true, get: trap });
}

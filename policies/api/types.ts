/** An integer past 2^53 is a BigInt. */
export type Value = null | boolean | string | number | bigint | readonly Value[] | Attributes;

export interface Attributes {
  readonly [name: string]: Value | undefined;
}

/** The way from a value to a part of it, such as `["ingress", 0, "from_port"]`. */
export type Path = readonly (string | number)[];

export type Action =
  | "create"
  | "update"
  | "replace"
  | "delete"
  | "forget"
  | "read"
  | "move"
  | "import"
  | "protect"
  | "unprotect";

export interface Change {
  readonly addr: string;
  readonly type: string;
  /** The type of what exists, which a replace or a move may change. Null if nothing does. */
  readonly before_type: string | null;
  readonly action: Action;
  readonly before: Attributes | null;
  /** Reading a part that is unknown throws, and is not forgotten if the exception is caught. */
  readonly after: Attributes | null;
  /** Where `after` is unknown, such as `id` or `tags.Name`. */
  readonly unknown: readonly string[];
  /** Only what the spec sets. Its unknowns behave like those of `after`. */
  readonly config: Attributes | null;
  readonly config_unknown: readonly string[];
  readonly forces_replacement: readonly string[];
  /** Of a replace that the changes to these resources call for. */
  readonly triggered_by?: readonly string[];
  readonly reasons: readonly string[];
  /** An earlier change to this resource was started, and its result never recorded. */
  readonly interrupted: boolean;
  /** The address that it is moved from, and the id that it is imported by. Either may come with any action. */
  readonly from: string | null;
  readonly import: string | null;
  /** A replace that makes the new object first. */
  readonly create_before_destroy: boolean;
  /** A delete or a forget of an object that was replaced earlier. Its address may have another change too. */
  readonly deposed: boolean;
  /** What becomes of its protection. It may come with any action; `protect` and `unprotect` do no more. */
  readonly prevent_destroy: "added" | "lifted" | null;
  /** In the order in which they run. Absent if there are none. */
  readonly provisioners?: readonly Provisioner[];
}

/** A step that runs after an object is created, or before it is destroyed. */
export interface Provisioner {
  /** Such as `local-exec`. */
  readonly type: string;
  readonly when: "create" | "destroy";
  readonly on_failure: "fail" | "continue";
  /** Its arguments, without a connection's passwords and keys. Its unknowns behave like those of `after`. */
  readonly config: Attributes;
  readonly unknown: readonly string[];
  /** By path, what people are shown of the strings that are unknown or sensitive only in part. */
  readonly partly_known: Readonly<Record<string, string>>;
}

export interface Resource {
  readonly addr: string;
  readonly type: string;
  /** Its unknowns behave like those of a change's `after`. */
  readonly attributes: Attributes;
  readonly unknown: readonly string[];
  readonly provider: {
    /** Such as `$aws`. Null, like `source`, for a new resource in a checkout that does not declare it. */
    readonly addr: string | null;
    readonly source: string | null;
    /** What the spec sets, without the secrets. All of it is unknown if the resource was applied under others. */
    readonly settings: Attributes;
    readonly unknown: readonly string[];
  };
}

/** The resources as they will be once the changes are made. Lists are in order of address. */
export interface Estate {
  get(addr: string): Promise<Resource | undefined>;
  /** In `pattern`, `*` stands for any characters. */
  ofType(pattern: string): Promise<Resource[]>;
  /** Those that it depends on directly. */
  dependencies(addr: string): Promise<Resource[]>;
  dependents(addr: string): Promise<Resource[]>;
}

export interface OutputChange {
  readonly name: string;
  readonly action: "create" | "update" | "delete";
  readonly before: Value;
  readonly after: Value;
  readonly unknown: readonly string[];
  readonly sensitive: boolean;
}

export interface Summary {
  readonly add: number;
  readonly change: number;
  readonly destroy: number;
  /** Absent if there are none. */
  readonly forget?: number;
  readonly read: number;
  /** The resources that change, and all that depend on them. */
  readonly blast_radius: number;
}

/** What `pravo plan --json` prints, with sensitive values in clear. */
export interface Plan {
  readonly summary: Summary;
  readonly changes: readonly Change[];
  readonly outputs: readonly OutputChange[];
  /** The resources that are gone already and no longer wanted, so that only their records go. */
  readonly forgotten: readonly string[];
  readonly deferred: readonly {
    readonly addr: string;
    readonly waits_for: readonly string[];
    readonly at: string | null;
  }[];
  readonly waiting: readonly string[];
  /** Absent unless it was made with `--target` or `--exclude`. */
  readonly partial?: Readonly<Record<"target" | "exclude" | "left_out", readonly string[]>>;
  /** Absent if the spec has no condition and no check. */
  readonly checks?: readonly {
    readonly addr: string;
    readonly status: "pass" | "fail" | "unknown";
    readonly problems: readonly string[];
  }[];
  readonly stats: Readonly<Record<string, number>>;
  readonly warnings: readonly string[];
}

/** An entry of `pravo plan list --json`. */
export interface StoredPlan {
  readonly id: string;
  readonly status: "pending" | "partial" | "partly-stale" | "stale" | "applied" | "expired" | "rejected";
  readonly author: string;
  readonly reason: string | null;
  readonly command: string;
  readonly created: string;
  readonly expires: string;
  readonly applied: string | null;
  readonly applied_by: string | null;
  readonly summary: Summary;
  readonly changes: readonly { readonly addr: string; readonly action: string; readonly done: boolean }[];
}

export interface Conflict {
  /** An open stored plan changes the same resources; another run holds them; or they moved under a change. */
  readonly kind: "overlap" | "claimed" | "stale";
  readonly addrs: readonly string[];
  readonly actor?: string;
  readonly planId?: string;
  readonly since?: string;
}

export interface Context {
  readonly root: string;
  readonly state: string;
  readonly tags: Readonly<Record<string, string>>;
  /** Of an HCL root. */
  readonly workspace?: string;
  /** Whoever runs pravo chooses this name. It proves nothing. */
  readonly actor: string;
  /** In RFC 3339 form. `Date.now()` and `new Date()` give the same moment. */
  readonly now: string;
}

export interface Approvals {
  readonly count: number;
  /** The lowest role whose approval counts; `writer` by default. */
  readonly role?: "reader" | "writer" | "admin";
  /** Only the approvals of this group's members count. */
  readonly group?: string;
}

interface Voice {
  readonly context: Context;
  readonly warn: (message: string) => void;
  /** Refuses the run. It returns, so that a policy can give every reason at once. */
  readonly deny: (message: string) => void;
}

export interface Events {
  beforePlan: Voice & { readonly resources: readonly { readonly addr: string; readonly type: string }[] };
  onConflict: Voice & {
    readonly conflict: Conflict;
    /** Asks to wait this long in all for a claim. */
    readonly wait: (milliseconds: number) => void;
  };
  beforeApply: Voice & {
    readonly plan: Plan;
    readonly estate: Estate;
    /** True when the plan is made, and false when it is applied. */
    readonly preview: boolean;
    readonly requireApprovals: (approvals: Approvals) => void;
  };
  eachChange: Voice & { readonly change: Change; readonly estate: Estate };
  onGc: Voice & {
    readonly plan: StoredPlan;
    /** False before the plan is removed, when `keep` saves it, and true after. */
    readonly removed: boolean;
    readonly keep: (reason?: string) => void;
  };
}

export type Hook = keyof Events;

export type Policy = {
  readonly name: string;
  /** One line, for `pravo policy list`. */
  readonly description?: string;
} & { readonly [Name in Hook]?: (event: Events[Name]) => unknown };

import type { Attributes, Diagnostic, ProviderContext, QueryCall, Schema } from "../../kernel/index.ts";

/** One resource type. Its inputs are the attributes that are not computed. */
export interface Resource {
  readonly schema: Schema;
  /** Inputs that cannot change in place. */
  readonly replacedBy?: readonly string[];
  /** Computed attributes that an update leaves as they are. The others are unknown until it is applied. */
  readonly stable?: readonly string[];
  /** The mistakes that the schema cannot express. Inputs may be unknown. */
  check?(inputs: Attributes): Diagnostic | undefined;
  /** Creates or updates the object, and gives what was unknown in `planned`. */
  write(planned: Attributes, root: string): Attributes | Promise<Attributes>;
  /** The attributes that may have changed, or null when the object is gone. */
  read?(prior: Attributes, root: string): Promise<Attributes | null>;
  remove?(prior: Attributes, root: string): Promise<void>;
}

export interface DataSource extends Pick<Resource, "schema" | "check"> {
  /** Gives the computed attributes. */
  query(call: QueryCall, context: ProviderContext): Promise<Attributes>;
}

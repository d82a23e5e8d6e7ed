declare const brand: unique symbol;

/** The name of a node of the spec, in its one spelling. Only its language can look inside it. */
export type Address = string & { readonly [brand]: "Address" };

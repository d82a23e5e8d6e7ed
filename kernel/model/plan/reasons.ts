export const DRIFTED = "refresh found the real state differs from the state (drift)";

/** No more is known: the provider of `local_file`, for one, says the same of a file that was edited. */
export const REPORTED_GONE = "reported gone by its provider";

export const GONE = `it is ${REPORTED_GONE}`;

export const REMOVED = "it was removed from the specification";

export const FORGOTTEN = "the specification says to stop managing it";

export const DEPOSED = "it was replaced earlier, and is not destroyed yet";

export const DESTROYING = "the plan destroys everything";
export const DESTROYING_PART = "the plan destroys the part that it was given";

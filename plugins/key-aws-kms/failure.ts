import { KMSServiceException } from "@aws-sdk/client-kms";
import { messageOf, PravoError, type SeedOwner } from "../../kernel/index.ts";

export interface Call {
  readonly action: "Encrypt" | "Decrypt";
  readonly key: string;
  readonly region: string;
  readonly owner: SeedOwner;
}

type Diagnosis = readonly [cause: string, next: string];

const CHECK_ENDPOINT = "Check the network, and AWS_ENDPOINT_URL_KMS and AWS_ENDPOINT_URL if they are set.";

export function explain(error: unknown, call: Call): PravoError {
  const { action, key, owner } = call;
  const name = error instanceof Error ? error.name : "Error";
  const refusal = refusalOf(name, call);
  const [cause, next] = refusal ?? mishapOf(error);
  const summary = `cannot ${action === "Encrypt" ? "lock" : "unlock"} the identity ${owner.name} with ${key}: ${cause}`;
  // A connection that failed on each of a host's addresses has a code, and no message.
  const message = messageOf(error).split("\n")[0] || (error as NodeJS.ErrnoException).code;
  const detail = message ? `${name}: ${message}` : name;
  // Like a wrong passphrase, a refusal leaves the caller without a member's key.
  const failure = refusal && action === "Decrypt" ? "bad-state" : "failed";
  return new PravoError(failure, { summary, detail, next }, { cause: error });
}

/** What KMS has decided, and would decide again. */
function refusalOf(name: string, { action, owner }: Call): Diagnosis | undefined {
  switch (name) {
    case "AccessDeniedException":
      return [
        "access is denied",
        `Check the ARN and who you are signed in as. That role needs kms:${action} on the key, with the encryption context pravo:identity = ${owner.name}.`,
      ];
    case "DisabledException":
      return ["the key is disabled", "Have it enabled again in KMS."];
    case "KMSInvalidStateException":
      return [
        "the key is not in a usable state, such as pending deletion",
        "Look at its state in KMS. If it is to be deleted, cancel that, and enable it.",
      ];
    case "NotFoundException":
      return [
        "the key does not exist",
        action === "Encrypt"
          ? "Check the ARN."
          : "If it was deleted, so is this identity: make a new one, and have an admin add it.",
      ];
    case "InvalidKeyUsageException":
      return ["the key is of the wrong kind", "Use a symmetric key whose usage is ENCRYPT_DECRYPT."];
    case "InvalidCiphertextException":
    case "IncorrectKeyException":
      return [
        `the identity in ${owner.origin} was altered`,
        "Restore the key file that `pravo id new` wrote.",
      ];
    default:
      return undefined;
  }
}

function mishapOf(error: unknown): Diagnosis {
  if (!(error instanceof KMSServiceException)) return ["KMS cannot be reached", CHECK_ENDPOINT];
  if (/Token|Signature|UnrecognizedClient/.test(error.name))
    return ["AWS does not accept these credentials", "Sign in to AWS again, and check this machine's clock."];
  return ["KMS failed", `Run the command again. If that does not help: ${CHECK_ENDPOINT}`];
}

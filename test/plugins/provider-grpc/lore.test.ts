import { expect, test } from "vitest";
import { flagsOf } from "../../../plugins/provider-grpc/lore.ts";

test.each([
  "hashicorp/random",
  "HashiCorp/Random",
  "opentofu/random",
  "registry.opentofu.org/hashicorp/random",
  "registry.opentofu.org/opentofu/random",
  "registry.terraform.io/hashicorp/random",
])("%s is the provider that is known", (source) => {
  expect(flagsOf(source, "random_id")).toEqual({
    isRepeatable: true,
    hasNoSideEffects: true,
    isRecordOnly: true,
  });
});

test.each([
  "acme/random",
  "hashicorp/aws",
  "example.test/hashicorp/random",
  "example.test/opentofu/random",
  "registry.terraform.io/opentofu/random",
])("%s gets no trust from the name of a type", (source) => {
  expect(flagsOf(source, "random_id")).toEqual({});
});

test("a type that a later release adds gets no trust from its provider", () => {
  expect(flagsOf("hashicorp/local", "local_command")).toEqual({});
});

test("a fork's types are planned as often as the original's", () => {
  expect(flagsOf("acme/time", "time_rotating")).toEqual({ changesWithClock: true });
  expect(flagsOf("example.test/hashicorp/helm", "helm_release")).toEqual({ plansFromFiles: true });
});

test.each([
  ["hashicorp/google-beta", "google_storage_bucket_object", { plansFromFiles: true }],
  ["hashicorp/google", "google_storage_bucket", {}],
  ["hashicorp/archive", "archive_file", { readsFromFiles: true, isRepeatable: true }],
  ["acme/archive", "archive_file", { readsFromFiles: true }],
])("in %s, %s has %j", (source, type, flags) => {
  expect(flagsOf(source, type)).toEqual(flags);
});

/** Whether a text matches any of the patterns, in which `*` stands for any characters. */
export function matcher(patterns: readonly string[]): (text: string) => boolean {
  const expressions = patterns.map((pattern) => {
    const literal = pattern.replace(/[\\^$.+?()[\]{}|]/g, "\\$&");
    return new RegExp(`^${literal.replace(/\*+/g, ".*")}$`, "s");
  });
  return (text) => expressions.some((expression) => expression.test(text));
}

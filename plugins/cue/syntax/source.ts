/** A place in a source file. Every syntax node is one, so positions cost no allocation. */
export interface Position {
  readonly source: Source;
  /** In UTF-16 units of `source.text`. */
  readonly offset: number;
}

export interface Location {
  /** From 1. */
  readonly line: number;
  /** From 1, in characters. */
  readonly column: number;
  /** The whole line, without its ending. */
  readonly text: string;
}

/** The text of one file. Lines are indexed only when somebody asks for a location. */
export class Source {
  readonly name: string;
  readonly text: string;
  /** Whether pravo wrote it itself. No diagnostic points into such a text. */
  readonly isGenerated: boolean;
  #lineStarts: number[] | undefined;

  constructor(name: string, text: string, { isGenerated = false } = {}) {
    this.name = name;
    this.text = text;
    this.isGenerated = isGenerated;
  }

  locate(offset: number): Location {
    const starts = (this.#lineStarts ??= lineStarts(this.text));
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = starts[low] ?? 0;
    return {
      line: low + 1,
      column: Array.from(this.text.slice(start, offset)).length + 1,
      text: this.text.slice(start, starts[low + 1]).replace(/\r?\n$/, ""),
    };
  }
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/** `file:line:column` */
export function formatPosition({ source, offset }: Position): string {
  const { line, column } = source.locate(offset);
  return [source.name, line, column].join(":");
}

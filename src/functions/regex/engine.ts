/** The text of each group, the whole match first, and where the match starts. */
export interface Match extends ReadonlyArray<string | undefined> {
  readonly index: number;
}

/** Finds the first match that starts at or after `from`. */
export type Finder = (from: number) => Match | null;

/** A compiled pattern that looks for matches anywhere in a text. */
export interface Engine {
  test(text: string): boolean;
  finder(text: string): Finder;
}

export function matchAt(index: number, groups: (string | undefined)[]): Match {
  return Object.assign(groups, { index });
}

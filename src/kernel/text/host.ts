/** See `scan/letter-case.ts`. */
export declare function changedCase(word: u32, toUpper: bool): u32;

// A needle, as the kernel and its caller lay it out. Both compilers read this file, so it holds only integers.

export const NEEDLE_BYTES = 56;
export const NEEDLE_LOW = 0;
export const NEEDLE_HIGH = 8;
/** Then the other words of `Needle`, in their order. */
export const NEEDLE_TEXT = 16;

/** The kinds of line that a needle can tell nothing about, as bits. */
export const BLIND_TO_TEXT = 1;
export const BLIND_TO_ALL_BUT_JSON = 3;

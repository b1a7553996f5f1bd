// Quicker ways to a function's result. Each may decline, and then the plain form, which is the meaning, runs instead.

/**
 * The function of plain doubles, which generated code inlines. NaN stands for an argument that is anything else, and
 * must spread to the result. A result that is NaN or beyond 2^53 declines.
 */
export type DoubleForm = (...args: number[]) => number;

/** The function as a routine of `kernel/text`, which works on the input's bytes and makes no string. */
export interface ByteForm {
  /** Its name among the kernel's exports. */
  readonly routine: string;
  /** `texts` is a constant text or list of texts. A `time` arrives as an instant's two numbers. */
  readonly takes: readonly ('text' | 'texts' | 'number' | 'time')[];
  /** It takes two texts, and is applied again for each further one. */
  readonly folds?: boolean;
  /** What stands for the last argument, if the call leaves it out. */
  readonly omitted?: number;
  /** An `element` is the text at an index of the function's list. That index is the routine's last argument. */
  readonly gives: 'text' | 'element' | 'number' | 'test';
}

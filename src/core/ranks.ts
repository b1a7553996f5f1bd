// The first byte of a sort key: the classes of values, in ascending order. The kernel imports this file too, so it
// must stay valid AssemblyScript.
//
// After its rank, a key holds:
//   a number    its nearest double, then EXACTLY (a big integer has BELOW or ABOVE, and its distance)
//   a time      whole epoch milliseconds as a double, then the nanoseconds beyond them in four bytes
//   a duration  milliseconds as a double
//   a text      its UTF-8, with 0 as 1 1 and 1 as 1 2, then KEY_END
// All is big-endian. A double has -0 as 0, and its sign bit flipped or, if it is negative, all its bits. A descending
// key is the ascending one with every bit flipped. Null is RANK_NULL alone, in both directions.
//
// A string is surely RANK_TEXT if it is not empty, its first byte is not a digit, '-' or '.', and it does not start
// with Mon, Tue, Wed, Thu, Fri, Sat or Sun. An ISO time without an offset depends on the default zone.

/** In a descending key only, "" and "-" have this rank in place of RANK_TEXT, which puts them after numbers. */
export const RANK_BLANK = 1;
export const RANK_BOOLEAN = 2;
export const RANK_NUMBER = 3;
export const RANK_TIME = 4;
export const RANK_DURATION = 5;
export const RANK_TEXT = 6;
export const RANK_LIST = 7;
export const RANK_OBJECT = 8;
export const RANK_NULL = 0xff;

export const KEY_END = 0;
export const BELOW = 0;
export const EXACTLY = 1;
export const ABOVE = 2;

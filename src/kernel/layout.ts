// The memory layout that the kernel and its callers share. Both compilers read this file, so it holds only integers.

/**
 * A slot says where one value lies: a head (its length, shifted, and its kind), its address and, for NUMBER,
 * its value as a double.
 */
export const SLOT_BYTES = 16;
export const SLOT_START = 4;
export const SLOT_NUMBER = 8;
export const KIND_BITS = 3;
export const KIND_MASK = 7;

export const MISSING = 0;
/** Also `NaN` and the infinities. */
export const NULL = 1;
/** A number below 2^53 whose value is in the slot. */
export const NUMBER = 2;
/** A list or an object. */
export const CONTAINER = 3;
/** `true`, `false`, or a number that the kernel cannot convert exactly. */
export const OTHER_SCALAR = 4;
export const ASCII_STRING = 5;
export const UTF8_STRING = 6;
export const ESCAPED_STRING = 7;

/** A record is the slot of a whole event, 16 bytes that describe its line, and a slot for each wanted path. */
export const RECORD_HEADER_BYTES = 32;
/** The record of an object's member has the slot of its key here. */
export const RECORD_KEY = 16;
/** The record of a line has these words. The record of a bad line has MISSING in its first slot. */
export const RECORD_LINE_INDEX = 8;
/** A record that stands for several equal events has their number here instead. */
export const RECORD_WEIGHT = 8;
export const RECORD_LINE_START = 16;
export const RECORD_PREFIX_START = 20;
export const RECORD_LINE_END = 24;
export const RECORD_PREFIX_END = 28;
/** Lines with the same number here, other than 0, have the same keys and objects outside their lists. */
export const RECORD_SHAPE = 12;

/** A cursor holds one scan's settings and progress. */
export const CURSOR_BYTES = 140;
export const CURSOR_AT = 0;
export const CURSOR_END = 4;
export const CURSOR_ROOT = 8;
export const CURSOR_RECORDS = 12;
export const CURSOR_RECORD_BYTES = 16;
export const CURSOR_CAPACITY = 20;
export const CURSOR_LINES = 24;
/** How many records of the batch are bad lines. */
export const CURSOR_BAD_LINES = 28;
export const CURSOR_SKIPPED = 32;
/** The address of the first needle, or 0 to scan without needles. */
export const CURSOR_NEEDLES = 36;
export const CURSOR_NEEDLES_END = 40;
export const CURSOR_MAX_LINE = 44;
export const CURSOR_ANY_PREFIX = 48;
/** Up to here, a line of several objects is known to be whole. */
export const CURSOR_CHECKED_UNTIL = 52;
/** The base of the text's stop bits, or 0 to scan without shapes. */
export const CURSOR_STOPS = 56;
export const CURSOR_FIRST_STEP = 60;
export const CURSOR_FREE_STEP = 64;
export const CURSOR_STEPS_END = 68;
export const CURSOR_SHAPE_MISSES = 72;
/** A table that tells, by its low byte, whether a UTF-16 unit may be in a needle. */
export const CURSOR_NEEDLE_UNITS = 76;
/** How many of the needles' marks had to be checked, which is all but the line ends. */
export const CURSOR_MARKS_CHECKED = 80;
/** The kinds of line that are events, as the bits of `formats/layout.ts`. */
export const CURSOR_LINE_KINDS = 88;
/** A buffer for the JSON that is written for events in other formats. */
export const CURSOR_DECODED = 92;
/** How many strings that shapes read had a byte beyond ASCII. */
export const CURSOR_UTF8_STRINGS = 96;
/** This is 1 if bytes beyond ASCII get no stop bits. */
export const CURSOR_PASSES_UTF8 = 100;
/** Where the kernel's table has the function that was compiled from the shapes, or 0. */
export const CURSOR_COMPILED_SHAPES = 104;
/** How many lines the compiled function rejected. */
export const CURSOR_COMPILED_MISSES = 108;
/** How many more lines of known shapes are learnt again, for the forms of their values. */
export const CURSOR_LINES_TO_PROFILE = 112;
/** The first of the patterns for text logs, or 0 until a line needs them. */
export const CURSOR_PATTERNS = 116;
/** The input's own date, as the number yyyymmdd, for times without a year. */
export const CURSOR_FILE_DATE = 120;
/** The kinds of line that patterns have read. */
export const CURSOR_FORMATS_MET = 124;
/** The most groups that a pattern of `--parse` has, and the most bytes that its keys take. */
export const CURSOR_PARSED_GROUPS = 128;
export const CURSOR_PARSED_KEY_BYTES = 132;
/** The pattern of access logs, once it has read a line of the input and may have a shortcut; else 0. */
export const CURSOR_ACCESS_PATTERN = 136;

export const BUFFER_BYTES = 16;
export const BUFFER_START = 0;
export const BUFFER_END = 4;
export const BUFFER_LIMIT = 8;
/** Not 0 for an arena: a buffer that keeps the blocks it outgrows, so that slots may point into it until it is emptied. */
export const BUFFER_RETIRED = 12;
export const NONE_RETIRED = 1;

/** An instruction for writing a row's members is five words, the first of them one of these. */
export const MEMBER_BYTES = 20;
export const MEMBER_IN_RECORD = 0;
export const MEMBER_IN_CELL = 1;
export const MEMBER_OPEN = 2;
export const MEMBER_CLOSE = 3;

export const CELL_RAW = 0;
export const CELL_CSV = 1;
export const CELL_TSV = 2;

/** This many bits of a value's shape pick its word in a table of the shapes that have been seen. */
export const SEEN_SHAPES_BITS = 12;

export const MAX_DEPTH = 1000;
/** SIMD reads and writes run past the end of their data by less than this. */
export const PADDING = 192;

/** The layout of `Needle` in needles/needle.ts. */
export const NEEDLE_BYTES = 56;
export const NEEDLE_LOW = 0;
export const NEEDLE_HIGH = 8;
/** Then the other words of `Needle`, in their order. */
export const NEEDLE_TEXT = 16;

/** These bits name the kinds of line that a needle cannot rule out, and that must therefore be read. */
export const UNSKIPPABLE_TEXT = 1;
export const UNSKIPPABLE_NON_JSON = 7;
/** The lines that a pattern may read. */
export const UNSKIPPABLE_PATTERNS = 4;

// A matcher holds a pattern's program and its last match: where that text lay, a buffer with its copy, and the captures.
export const MATCHER_PROGRAM = 0;
export const MATCHER_PROGRAM_BYTES = 4;
export const MATCHER_START = 8;
export const MATCHER_IS_FOUND = 12;
export const MATCHER_TEXT = 16;
export const MATCHER_CAPTURES = MATCHER_TEXT + BUFFER_BYTES;

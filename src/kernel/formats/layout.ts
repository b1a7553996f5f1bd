// What the kernel's decoders share with their callers. Both compilers read this file, so it holds only integers.

/** The kinds of line that a scan takes for events, as bits. */
export const OBJECT_LINES = 1;
export const LOGFMT_LINES = 2;
export const TEXT_LINES = 4;
/** Any of those may stand behind a container tool's prefix. */
export const PREFIXED_LINES = 8;
/** Or inside a record of Docker's json-file driver. */
export const DOCKER_LINES = 16;
/** The objects were made from a table, which has no types. */
export const UNTYPED_LINES = 32;
/** The formats of text logs, which patterns read. */
export const DATED_LINES = 0x100;
export const ACCESS_LINES = 0x200;
export const SYSLOG_LINES = 0x400;
export const KLOG_LINES = 0x800;
export const LOGCAT_LINES = 0x1000;
export const ELB_LINES = 0x2000;
export const KNOWN_TEXT_LINES = DATED_LINES | ACCESS_LINES | SYSLOG_LINES | KLOG_LINES | LOGCAT_LINES | ELB_LINES;
/** The lines that `--parse` reads. */
export const PARSED_LINES = 0x4000;
export const PATTERN_LINES = KNOWN_TEXT_LINES | PARSED_LINES;
/** This is no kind of line. It notes that an entry of `--parse` took in lines that do not look like a stack trace. */
export const UNINDENTED_FOLLOWERS = 0x8000;
/** Needles skip lines only where all kinds are among these, for which it is known what text an event has and its line lacks. */
export const SEARCHABLE_LINES =
  OBJECT_LINES | LOGFMT_LINES | TEXT_LINES | PREFIXED_LINES | DOCKER_LINES | UNTYPED_LINES | PATTERN_LINES;

/** How a pattern's group is read. A value is a number if it spells one, and is absent if it is `-`. */
export const FIELD_VALUE = 0;
/** A value in quotes, with escapes. */
export const FIELD_QUOTED = 1;
/** A time without its year. */
export const FIELD_YEARLESS = 2;
/** A level, as its first letter or as a syslog priority. */
export const FIELD_LETTER = 3;
export const FIELD_PRIORITY = 4;
/** The rest of the line is logfmt. */
export const FIELD_PAIRS = 5;
/** The entry's following lines join these: the rest of the line, a text in quotes, and a value. */
export const FIELD_MESSAGE = 6;
export const FIELD_QUOTED_MESSAGE = 7;
export const FIELD_OWN_MESSAGE = 8;
/** As FIELD_MESSAGE, but absent if the group is empty. */
export const FIELD_HEADER = 9;

/** Docker cuts a longer line into pieces of this size. */
export const DOCKER_PIECE_BYTES = 16384;

/**
 * A table's column, in words: the address and the length of its `,"name":`, and its decimal mark.
 * One more entry follows the last column, with the text that the header starts with.
 */
export const COLUMN_BYTES = 12;
export const COLUMN_LABEL_LENGTH = 4;
export const COLUMN_MARK = 8;
/** A column's decimal mark is a point, a comma or one of these. UNSETTLED means that no cell has needed one yet. */
export const UNSETTLED = 0;
/** Only groups that are parted by spaces or apostrophes have been seen, which read the same with either mark. */
export const EITHER_MARK = 1;
/** The column's digits with separators are text. */
export const NO_MARK = 2;
/** In a log that names its columns, a column's mark is its kind of cell. An untyped one is read as in logfmt. */
export const UNTYPED_CELLS = 0;
export const TEXT_CELLS = 1;
export const NUMBER_CELLS = 2;
export const BOOLEAN_CELLS = 3;
export const LIST_CELLS = 4;
/** A time of day has this plus the index of its date's column. */
export const TIME_CELLS = 5;

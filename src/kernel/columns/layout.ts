// The stored form of an index block, which the kernel and its callers share. Both compilers read this file, so it holds
// only integers.

/** A block's directory has an entry for each path of keys. An entry is these fields, and then its last key. */
export const ENTRY_PARENT = 0;
export const ENTRY_KEY_LENGTH = 4;
/** A bit for each kind of slot among the values, and the flags below. */
export const ENTRY_FLAGS = 8;
/** How many events have a value here that is not null. */
export const ENTRY_VALUES = 12;
/** Where the column lies in the block. The length is 0 if it was not stored. */
export const ENTRY_OFFSET = 16;
export const ENTRY_LENGTH = 20;
export const ENTRY_CHECKSUM = 24;
/** The least and the greatest of the values of kind NUMBER, as doubles. */
export const ENTRY_LEAST = 28;
export const ENTRY_GREATEST = 36;
export const ENTRY_KEY = 44;

export const KIND_FLAGS = 0xff;
/** Some keys under this path have no entry. */
export const HAS_UNLISTED_KEYS = 0x100;
/** An event has this key twice, once with an object or a list. Nothing is known of it or of the paths under it. */
export const IS_REPEATED = 0x200;
/** The column's values are templates and digits, so equal codes do not mean equal values. */
export const HAS_TEMPLATES = 0x400;

/** The first three entries are the event, its prefix, and a mark that it came from logfmt. */
export const PREFIX_ENTRY = 1;
export const UNTYPED_ENTRY = 2;
export const FIRST_KEY_ENTRY = 3;

/**
 * A column is these words, its dictionary, a code for each event, and the digits that its templates lack. Code 0 is a
 * missing value. A sparse column lists the events that have a value, and has codes only for those.
 */
export const COLUMN_ENTRIES = 0;
export const COLUMN_DICTIONARY_BYTES = 4;
export const COLUMN_CODE_BYTES = 8;
export const COLUMN_SPARSE_ROWS = 12;
export const COLUMN_DIGITS = 16;
export const COLUMN_DIGIT_KIND = 20;
export const COLUMN_HEADER_BYTES = 24;

/** Which bytes a column's templates lack: none, decimal digits, or those and the letters a to f. */
export const NO_DIGITS = 0;
export const DECIMAL_DIGITS = 1;
export const HEX_DIGITS = 2;

/** A page of the filter of n-grams is 15 words of 64 bits, and their checksum. */
export const PAGE_BYTES = 128;
export const PAGE_WORDS = 15;

/** A column that is open for reading: a buffer with its stored form, and what is unpacked from that. */
export const READER_BYTES = 96;
export const READER_CODES = 16;
export const READER_SLOTS = 32;

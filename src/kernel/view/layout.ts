// The words that describe one log line to the kernel, which log-line.ts explains. Both compilers read this file.

export const LINE_HAS_COLOUR = 0;
export const LINE_TERMS = 1;
export const LINE_DATE = 2;
export const LINE_CLOCK = 3;
export const LINE_LABEL = 4;
export const LINE_LABEL_LENGTH = 5;
export const LINE_MESSAGE = 6;
export const LINE_TIME_VALUE = 7;
export const LINE_LEVEL_VALUE = 8;
export const LINE_MESSAGE_VALUE = 9;
export const LINE_FIELD_GAP = 10;
export const LINE_CARRIED = 11;
export const LINE_WORDS = 12;

export const FORMAT_NAMES = ['json', 'logfmt', 'text', 'csv', 'tsv'] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];

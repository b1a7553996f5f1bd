import { Refusal } from './arguments.js';

/** A piece of a date-fns pattern: a token such as `yyyy`, or text that stands for itself. */
export interface PatternPart {
  readonly isToken: boolean;
  readonly text: string;
}

export const PATTERN_EXAMPLE = `patterns are date-fns's, like "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"`;

const PART = /''|'(?<quoted>(?:[^']|'')*)'?|(?<token>P+p+|[DHIKLMQYcdehikmqswy]o|(?<letter>[a-zA-Z])\k<letter>*)|./g;
const TOKEN_LETTERS = 'BDEGHIKLMOPQRSTXYabcdehikmpqstuwxyz';
const SLIPS = new Map([
  ['YYYY', "use 'yyyy' for the year"],
  ['YY', "use 'yy' for the year"],
  ['DD', "use 'dd' for the day of the month, or 'DDD' for the day of the year"],
  ['D', "use 'd' for the day of the month, or 'DDD' for the day of the year"],
]);

export function readTimePattern(pattern: string): readonly PatternPart[] | Refusal {
  const parts: PatternPart[] = [];
  for (const { 0: written, groups, index } of pattern.matchAll(PART)) {
    const isToken = groups?.token !== undefined;
    const refusal = isToken ? refusalOfToken(written, pattern[index - 1]) : undefined;
    if (refusal) return refusal;
    parts.push({ isToken, text: (groups?.quoted ?? written).replaceAll("''", "'") });
  }
  return parts.length > 0 ? parts : new Refusal('the time pattern is empty', PATTERN_EXAMPLE);
}

function refusalOfToken(token: string, before: string | undefined): Refusal | undefined {
  if (before === '%') return new Refusal(`'%${token[0]}' belongs to strftime's patterns`, PATTERN_EXAMPLE);
  const fix = SLIPS.get(token);
  if (fix) return new Refusal(`'${token}' is not the usual year or day in a date-fns pattern`, fix);
  if (TOKEN_LETTERS.includes(token[0])) return undefined;
  const hint = token[0] === 'Z' ? "use XXX for an offset, or 'Z' in quotes for the letter" : PATTERN_EXAMPLE;
  return new Refusal(`'${token}' means nothing in a time pattern; plain letters need single quotes`, hint);
}

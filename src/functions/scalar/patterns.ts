import { compileSearch, PatternError } from '../regex/index.js';
import { ArgumentError, type Constants, type FunctionEntry, type Implementation } from '../signature.js';
import { Refusal, scalarText, setting } from './arguments.js';

export const PATTERN_FUNCTIONS = {
  regexp_extract: { parameters: ['any', 'pattern', 'number'], required: 2, returns: 'string', bind: bindExtract },
  regexp_replace: { parameters: ['any', 'pattern', 'any'], returns: 'string', bind: bindReplace },
} satisfies Record<string, FunctionEntry>;

function searchOf(constants: Constants): ReturnType<typeof compileSearch> {
  try {
    return compileSearch(String(constants[1]?.value));
  } catch (error) {
    throw error instanceof PatternError ? new ArgumentError(1, error.message, error.hint) : error;
  }
}

function bindExtract(constants: Constants): Implementation {
  const search = searchOf(constants);
  const defaultGroup = Math.min(search.groupCount, 1);
  const groupOf =
    constants.length > 2 ? setting(constants, 2, (text) => readGroup(text, search.groupCount)) : () => defaultGroup;
  return (value, _pattern, groupValue) => {
    const text = scalarText(value);
    const group = groupOf(groupValue);
    return text === null || group === null ? null : search.extract(text, group);
  };
}

function readGroup(text: string, groupCount: number): number | Refusal {
  if (/^\d+$/.test(text) && Number(text) <= groupCount) return Number(text);
  const groups = groupCount === 0 ? 'put parentheses around the part you want' : `the last group is ${groupCount}`;
  return new Refusal(`the pattern has no group ${text}`, `0 is the whole match; ${groups}`);
}

function bindReplace(constants: Constants): Implementation {
  const search = searchOf(constants);
  return (value, _pattern, replacementValue) => {
    const text = scalarText(value);
    const replacement = scalarText(replacementValue);
    return text === null || replacement === null ? null : search.replaceAll(text, replacement);
  };
}

import type { LiteralForm } from './literal-form.js';

export type TextTest = (text: string) => boolean;

/** Beyond this many texts, one pass of an engine beats a search for each. */
const MAX_SEARCHES = 3;

/** The test for a literal form, unless an engine would be faster. */
export function literalTest(form: LiteralForm): TextTest | undefined {
  switch (form.kind) {
    case 'oneOf':
      return oneOf(form.texts);
    case 'containsAny':
      return form.texts.length <= MAX_SEARCHES ? containsAny(form.texts) : undefined;
    case 'pieces':
      return pieces(form.prefix, form.middle, form.suffix);
  }
}

/** A test that every text holding all of `required` passes. It skips lists too long to be worth searching for. */
export function prefilter(required: readonly string[][]): TextTest {
  const tests = required
    .filter((texts) => texts.length <= MAX_SEARCHES)
    .sort((a, b) => b[0].length - a[0].length)
    .slice(0, MAX_SEARCHES)
    .map(containsAny);
  return (text) => {
    for (const test of tests) if (!test(text)) return false;
    return true;
  };
}

export function oneOf(texts: readonly string[]): TextTest {
  const [first, second = first, third = first] = texts;
  if (texts.length === 1) return (text) => text === first;
  if (texts.length <= 3) return (text) => text === first || text === second || text === third;
  const set = new Set(texts);
  return (text) => set.has(text);
}

export function containsAny(texts: readonly string[]): TextTest {
  const [first] = texts;
  if (texts.length === 1) return (text) => text.includes(first);
  return (text) => {
    for (let i = 0; i < texts.length; i++) if (text.includes(texts[i])) return true;
    return false;
  };
}

export function pieces(prefix: string, middle: readonly string[], suffix: string): TextTest {
  if (middle.length === 0 && suffix === '') return (text) => text.startsWith(prefix);
  return (text) => {
    const suffixStart = text.length - suffix.length;
    if (suffixStart < prefix.length || !text.endsWith(suffix) || !text.startsWith(prefix)) return false;
    // The earliest place for each piece leaves the most room for the rest.
    let at = prefix.length;
    for (let i = 0; i < middle.length; i++) {
      at = text.indexOf(middle[i], at);
      if (at < 0) return false;
      at += middle[i].length;
    }
    return at <= suffixStart;
  };
}

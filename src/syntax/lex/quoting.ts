/** Text between two marks, in which the mark itself is doubled. */
export function quote(text: string, mark: "'" | '`' = "'"): string {
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

export const ESCAPE = /''|\\(?:x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|[0-7]{1,3}|.)/gs;
const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** The character that a match of `ESCAPE` stands for, if any. */
export function escaped(found: string): string | undefined {
  const letter = found[1];
  if (/[0-7]/.test(letter)) return String.fromCharCode(Number.parseInt(found.slice(1), 8));
  if (found.length > 2) return String.fromCharCode(Number.parseInt(found.slice(2), 16));
  return /[a-z\d]/i.test(letter) ? CONTROLS[letter] : letter;
}

export function unquote(quoted: string): string {
  const mark = quoted[0];
  if (mark === 'E' || mark === 'e') return quoted.slice(2, -1).replace(ESCAPE, (found) => escaped(found) ?? found);
  const inner = quoted.slice(1, -1);
  return inner.includes(mark) ? inner.replaceAll(mark + mark, mark) : inner;
}

const LONGEST_EXCERPT = 60;

/** A piece of a query that is short enough for a message, and on one line. */
export function excerpt(text: string): string {
  const short = text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT).toWellFormed()}...` : text;
  return short.replace(/\p{Cc}/gu, ' ');
}

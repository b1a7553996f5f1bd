/** Text between two marks, in which the mark itself is doubled. */
export function quote(text: string, mark: "'" | '`' = "'"): string {
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

export function unquote(quoted: string): string {
  const mark = quoted[0];
  const inner = quoted.slice(1, -1);
  return inner.includes(mark) ? inner.replaceAll(mark + mark, mark) : inner;
}

const LONGEST_EXCERPT = 60;

/** A piece of a query that is short enough for a message, and on one line. */
export function excerpt(text: string): string {
  const short = text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT).toWellFormed()}...` : text;
  return short.replace(/\p{Cc}/gu, ' ');
}

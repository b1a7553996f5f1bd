// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROL = /[\u0000-\u001f\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const STARTS_AS_JSON = /^[\s[]*\{\s*["}]/;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
// A replace holds all of its matches in memory at once, so long text goes in slices.
const SLICE_LENGTH = 65_536;

/**
 * Spells out, as JSON escapes, the characters that could command a terminal or reorder its text, except those in
 * `keep`. In a JSON line a tab or CR can only stand between tokens, so there it becomes a space.
 */
export function escapeControls(text: string, keep = ''): string {
  if (text.search(CONTROL) < 0) return text;
  const isJson = STARTS_AS_JSON.test(text);
  const spell = (control: string) => {
    if (keep.includes(control)) return control;
    if (isJson && (control === '\t' || control === '\r')) return ' ';
    return SHORT_ESCAPES[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  };
  let escaped = '';
  for (let at = 0; at < text.length; at += SLICE_LENGTH) {
    escaped += text.slice(at, at + SLICE_LENGTH).replace(CONTROL, spell);
  }
  return escaped;
}

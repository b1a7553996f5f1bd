// The only way to make generated source. A query's text gets in only as an escaped literal, or not at all.

class Fragment {
  constructor(readonly source: string) {}
}

export type Code = Fragment;

export function js(template: TemplateStringsArray, ...parts: readonly (Code | number)[]): Code {
  let source = template[0];
  parts.forEach((part, i) => {
    source += (typeof part !== 'number' ? part.source : part < 0 ? `(${part})` : String(part)) + template[i + 1];
  });
  return new Fragment(source);
}

export function joined(parts: readonly Code[], separator: Code): Code {
  return new Fragment(parts.map((part) => part.source).join(separator.source));
}

function escaped(text: string): string {
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

export function stringLiteral(text: string): Code {
  return new Fragment(escaped(text));
}

/** A line comment. The caller ends the line. */
export function comment(text: string): Code {
  return new Fragment(`// ${escaped(text).slice(1, -1)}`);
}

/** The JSON text of an object, less its members whose keys start with `prefix`, as JSON.stringify spells it. */
export function withoutMembers(text: string, prefix: string): string {
  const keyStart = JSON.stringify(prefix).slice(0, -1);
  if (!text.includes(keyStart)) return text;
  const kept = membersOf(text).filter((member) => !member.trimStart().startsWith(keyStart));
  return `{${kept.join(',')}}`;
}

function membersOf(text: string): string[] {
  const members: string[] = [];
  let start = text.indexOf('{') + 1;
  let depth = 0;
  let isInString = false;
  for (let i = start; i < text.length && depth >= 0; i++) {
    const char = text[i];
    if (char === '\\') i++;
    else if (char === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') depth--;
    if (depth < 0 || (depth === 0 && char === ',')) {
      members.push(text.slice(start, i));
      start = i + 1;
    }
  }
  return members;
}

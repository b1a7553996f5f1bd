/** The pattern that matches a whole text exactly when SQL's `like` (or `ilike`) does. */
export function likeToRegex(pattern: string, ignoreCase: boolean): string {
  const source = pattern.replace(/\\[%_]|[%_]+|[\\^$.|?*+()[\]{}]/g, (token) => {
    if (token === '\\%' || token === '\\_') return token[1];
    if (token[0] !== '%' && token[0] !== '_') return `\\${token}`;
    return token.replaceAll('%', '').replaceAll('_', '.') + (token.includes('%') ? '.*' : '');
  });
  return ignoreCase ? `(?iu)${source}` : source;
}

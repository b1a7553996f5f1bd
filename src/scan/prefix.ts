// The text that container tools put before each line.

const COLOUR = String.raw`\x1b\[[\d;]*m`;
const TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)`;
const COMPOSE = String.raw`[\w.@-]+ *\| *`;
const BRACKETED = String.raw`\[[^\s[\]{}",]+\] +`;
const TIMESTAMP = `${TIME}[ \t]+(?:std(?:out|err) F +)?`;

const KNOWN_PREFIX = new RegExp(`^(?:${COMPOSE})?(?:${BRACKETED})?(?:${TIMESTAMP})?$`);
const COLOURS = new RegExp(COLOUR, 'g');
const LONGEST_PREFIX = 1024;

/** A line of a container runtime's log: its time, its stream, and whether it is a piece (P) or a line's end (F). */
export const CRI_LINE = new RegExp(`^${TIME} (stdout|stderr) ([PF])(?: |$)`);

export function withoutColour(prefix: string): string {
  return prefix.includes('\x1b') ? prefix.replace(COLOURS, '') : prefix;
}

export function isKnownPrefix(prefix: string): boolean {
  return prefix.length <= LONGEST_PREFIX && KNOWN_PREFIX.test(withoutColour(prefix));
}

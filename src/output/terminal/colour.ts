import type { ChalkInstance } from 'chalk';
import { visitTokens } from '../../core/json.js';
import { escapeControls } from './escape.js';
import { cutEnd } from './text.js';

// Colour can make a line six times as long, and nobody reads one of this size.
const LONGEST_COLOURED_LINE = 1 << 20;
const COLON_FOLLOWS = /\s*:/y;
const ERROR_LEVEL = /^"(?:error|err|fatal|panic|critical|crit|severe)"$/i;
const WARNING_LEVEL = /^"warn(?:ing)?"$/i;

export type Paint = (text: string) => string;

/** The same JSON line, in colour and with its control characters escaped. */
export function colourJson(line: string, chalk: ChalkInstance): string {
  const text = escapeControls(line);
  if (chalk.level === 0 || text.length > LONGEST_COLOURED_LINE) return text;
  let coloured = '';
  let copied = 0;
  visitTokens(text, (start, end) => {
    if ('{}[]'.includes(text[start])) return;
    const token = text.slice(start, end);
    COLON_FOLLOWS.lastIndex = end;
    const paint = COLON_FOLLOWS.test(text) ? chalk.blueBright : (paintFor(token, chalk) ?? chalk.green);
    coloured += text.slice(copied, start) + paint(token);
    copied = end;
  });
  return coloured + text.slice(copied);
}

/** The colour of a JSON value, or none for ordinary text, lists and objects. */
export function paintFor(json: string, chalk: ChalkInstance): Paint | undefined {
  if (json === 'null') return chalk.dim;
  if (json === 'true' || json === 'false') return chalk.magenta;
  if (ERROR_LEVEL.test(json)) return chalk.red.bold;
  if (WARNING_LEVEL.test(json)) return chalk.yellow;
  return '"[{'.includes(json[0]) ? undefined : chalk.cyan;
}

/** A remark beside the data, dim and on one line. */
export function note(text: string, { chalk, width }: { chalk: ChalkInstance; width?: number }): string {
  return chalk.dim(cutEnd(text, width ?? Number.POSITIVE_INFINITY));
}

/** The colour of a chart's nth series. */
export function seriesPaint(index: number, chalk: ChalkInstance): Paint {
  const paints = [chalk.cyan, chalk.magenta, chalk.green, chalk.yellow, chalk.blueBright];
  return paints[index % paints.length];
}

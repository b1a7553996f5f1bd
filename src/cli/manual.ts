// The man page and the completions.

import { QUOTING } from './help.js';
import {
  EXAMPLES,
  flagsOf,
  OPTION_GROUPS,
  OPTIONS,
  type OptionEntry,
  type SHELLS,
  SUMMARY,
  USAGE,
} from './option-table.js';

const CLAUSES = 'select, where, group by, having, order by, limit, window, unnest, sample, join';

function roff(text: string): string {
  return text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replaceAll("'", '\\(aq').replaceAll('"', '\\(dq');
}

export function manPage(version: string): string {
  const item = (term: string, text: string) => `.TP\n\\fB${roff(term)}\\fR\n${roff(text)}`;
  return [
    `.TH MQL 1 "" "mql ${version}" "User Commands"`,
    `.SH NAME\nmql \\- ${SUMMARY}`,
    `.SH SYNOPSIS\n${roff(USAGE)}`,
    '.SH DESCRIPTION',
    roff(
      `mql reads JSON, logfmt, text and CSV, plain or compressed, from each FILE, directory or glob, or from standard input. A QUERY is a condition, or any of the clauses ${CLAUSES}. Without one, every event is shown.`,
    ),
    '.PP',
    roff(QUOTING),
    '.PP',
    'Rows go to standard output: as NDJSON to a pipe, and as log lines or a table to a terminal. Bad lines are skipped and reported on standard error.',
    '.SH OPTIONS',
    ...Object.entries(OPTION_GROUPS).flatMap(([title, options]) => [
      `.SS ${title}`,
      ...options.map((option) => item(flagsOf(option), option.summary)),
    ]),
    '.SH EXAMPLES',
    ...EXAMPLES.map(([command, meaning]) => item(command, meaning)),
    '.SH EXIT STATUS',
    item('0', 'done, whether or not anything matched'),
    item('1', 'no row came out, under -e'),
    item('2', 'bad usage or query'),
    item('3', 'input or output failed'),
    item('130', 'interrupted'),
    '.SH SEE ALSO',
    'The language reference and the cookbook are in the docs folder of the mql\\-cli package.',
    '',
  ].join('\n');
}

function namesOf({ name, short }: OptionEntry): string[] {
  return [...(short ? [`-${short}`] : []), `--${name}`];
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function bashCompletions(): string {
  const choices = OPTIONS.filter((option) => option.choices).map(
    (option) =>
      `    ${namesOf(option).join('|')}) COMPREPLY=($(compgen -W '${option.choices?.join(' ')}' -- "$word")); return ;;`,
  );
  return `_mql() {
  local word=\${COMP_WORDS[COMP_CWORD]}
  case \${COMP_WORDS[COMP_CWORD-1]} in
${choices.join('\n')}
  esac
  if [[ $word == -* ]]; then COMPREPLY=($(compgen -W '${OPTIONS.flatMap(namesOf).join(' ')}' -- "$word")); fi
}
complete -o default -F _mql mql
`;
}

function zshCompletions(): string {
  const specs = OPTIONS.flatMap((option) => {
    const { value, choices, summary, repeats } = option;
    const action = choices
      ? `(${choices.join(' ')})`
      : value === 'FILE'
        ? '_files'
        : value === 'DIR'
          ? '_files -/'
          : ' ';
    const text = summary.replace(/[[\]:]/g, '\\$&');
    return namesOf(option).map(
      (name) => `    ${quoted(`${repeats ? '*' : ''}${name}[${text}]${value ? `:${value}:${action}` : ''}`)} \\`,
    );
  });
  return `#compdef mql\n_mql() {\n  _arguments -s \\\n${specs.join('\n')}\n    '*:file:_files'\n}\nif [[ $funcstack[1] == _mql ]]; then _mql "$@"; else compdef _mql mql; fi\n`;
}

function fishCompletions(): string {
  return OPTIONS.map(({ name, short, value, choices, summary }) => {
    const argument = choices
      ? ` -x -a '${choices.join(' ')}'`
      : value === 'FILE' || value === 'DIR'
        ? ' -r'
        : value
          ? ' -x'
          : '';
    return `complete -c mql${short ? ` -s ${short}` : ''} -l ${name}${argument} -d ${quoted(summary)}\n`;
  }).join('');
}

export function completions(shell: (typeof SHELLS)[number]): string {
  return { bash: bashCompletions, zsh: zshCompletions, fish: fishCompletions }[shell]();
}

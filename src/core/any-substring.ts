// Aho-Corasick: one step a character, however many texts are looked for. States are numbered breadth first, so the
// shallow ones, where a search spends its time, come first; those have a full row of steps, as many as fit in a table.

const MOST_TABLE_CELLS = 1 << 21;
const FOUND = -1;

interface State {
  readonly next: Map<number, State>;
  /** The state of the longest proper suffix. */
  fallback?: State;
  isEnd: boolean;
  number: number;
}

const newState = (): State => ({ next: new Map(), isEnd: false, number: 0 });

function trieOf(texts: readonly string[], classOf: Uint16Array): { root: State; classes: number } {
  const root = newState();
  let classes = 1;
  for (const text of texts) {
    let state = root;
    for (let i = 0; i < text.length; i++) {
      classOf[text.charCodeAt(i)] ||= classes++;
      const letter = classOf[text.charCodeAt(i)];
      const next = state.next.get(letter) ?? newState();
      state.next.set(letter, next);
      state = next;
    }
    state.isEnd = true;
  }
  return { root, classes };
}

/** Tells whether a subject contains any of the texts. */
export function anySubstring(texts: readonly string[]): (subject: string) => boolean {
  const classOf = new Uint16Array(0x10000);
  const { root, classes } = trieOf(texts, classOf);
  if (root.isEnd) return () => true;

  const states = [root];
  for (const state of states) {
    for (const [letter, next] of state.next) {
      let suffix = state.fallback;
      while (suffix && !suffix.next.has(letter)) suffix = suffix.fallback;
      next.fallback = suffix?.next.get(letter) ?? root;
      next.isEnd ||= next.fallback.isEnd;
      next.number = states.push(next) - 1;
    }
  }

  const rows = Math.min(states.length, Math.floor(MOST_TABLE_CELLS / classes));
  const table = new Int32Array(rows * classes);
  for (const { number, fallback, next } of states.slice(0, rows)) {
    if (fallback) table.copyWithin(number * classes, fallback.number * classes, (fallback.number + 1) * classes);
    for (const [letter, state] of next) table[number * classes + letter] = state.isEnd ? FOUND : state.number;
  }

  function deepStep(from: number, letter: number): number {
    let state = states[from];
    for (; state.number >= rows; state = state.fallback ?? root) {
      const next = state.next.get(letter);
      if (next) return next.isEnd ? FOUND : next.number;
    }
    return table[state.number * classes + letter];
  }

  return (subject) => {
    let state = 0;
    for (let i = 0; i < subject.length && state !== FOUND; i++) {
      const letter = classOf[subject.charCodeAt(i)];
      state = state < rows ? table[state * classes + letter] : deepStep(state, letter);
    }
    return state === FOUND;
  };
}

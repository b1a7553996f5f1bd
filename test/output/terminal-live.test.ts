import { EventEmitter } from 'node:events';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { LiveView } from '../../src/output/terminal/live.js';
import { Progress } from '../../src/output/terminal/progress.js';

/** Enough of a terminal to see what stays on its screen. It wraps its lines anew when it narrows. */
class Screen extends EventEmitter {
  isTTY = true;
  columns = 40;
  rows = 10;
  isCursorShown = true;
  private lines = [''];
  private row = 0;
  private column = 0;

  get stream(): NodeJS.WriteStream {
    return this as unknown as NodeJS.WriteStream;
  }

  get text(): string {
    return this.lines.join('\n').trimEnd();
  }

  write(text: string): void {
    for (const [piece, argument, command] of text.matchAll(/\p{Cc}\[([?\d]*)(\w)|./gsu)) {
      if (command === 'A') this.row -= Number(argument || 1);
      else if (command === 'B') this.row += Number(argument || 1);
      else if (command === 'G' || piece === '\r') this.column = 0;
      else if (command === 'K') this.lines[this.row] = argument ? '' : this.lines[this.row].slice(0, this.column);
      else if (argument === '?25') this.isCursorShown = command === 'h';
      else if (piece === '\n') [this.row, this.column] = [this.row + 1, 0];
      else if (!command) {
        const line = this.lines[this.row];
        this.lines[this.row] = line.slice(0, this.column) + piece + line.slice(++this.column);
      }
      this.lines[this.row] ??= '';
    }
  }

  narrow(columns: number): void {
    this.columns = columns;
    this.lines = this.lines.flatMap((line) => line.match(new RegExp(`.{1,${columns}}`, 'g')) ?? ['']);
    this.row = this.lines.length - 1;
    this.emit('resize');
  }
}

afterEach(() => vi.restoreAllMocks());

describe('LiveView', () => {
  it('shows only its latest frame, under what was there before', () => {
    const frames = fc.array(fc.array(fc.constantFrom('a', 'bb', 'ccc'), { maxLength: 6 }));
    const property = fc.property(frames, (all) => {
      const screen = new Screen();
      screen.write('$ mql\n');
      const view = new LiveView(screen.stream);
      for (const frame of all) {
        view.show(() => frame.map((line) => `${line}\n`).join(''));
        expect(screen.text).toBe(['$ mql', ...frame].join('\n'));
      }
      view.close();
      expect(screen.text).toBe('$ mql');
    });
    fc.assert(property, { seed: 5 });
  });

  it('is never taller than the terminal', () => {
    const screen = new Screen();
    new LiveView(screen.stream).show(() => `top\n${'x\n'.repeat(50)}`);
    expect(screen.text).toBe(`top${'\nx'.repeat(8)}`);
  });

  it('redraws at the new size, leaving nothing of the old frame', () => {
    const screen = new Screen();
    screen.write('$ mql\n');
    new LiveView(screen.stream).show(({ width }) => `${'a'.repeat(width)}\n${'b'.repeat(width)}\n`);
    screen.narrow(10);
    expect(screen.text).toBe('$ mql\naaaaaaaaa\nbbbbbbbbb');
  });

  it('makes way for a warning', () => {
    const screen = new Screen();
    const view = new LiveView(screen.stream);
    view.show(() => 'frame\n');
    view.clear();
    screen.write('warning\n');
    screen.emit('resize');
    view.show(() => 'frame\n');
    expect(screen.text).toBe('warning\nframe');
  });

  it('hooks no signal, never leaves the cursor hidden, and lets go of the stream', () => {
    const screen = new Screen();
    const hooks = vi.spyOn(process, 'on');
    const view = new LiveView(screen.stream);
    view.show(() => 'frame\n');
    expect(hooks).not.toHaveBeenCalled();
    expect(screen.isCursorShown).toBe(true);
    view.close();
    expect(screen.listenerCount('resize')).toBe(0);
  });
});

describe('Progress', () => {
  function progressOn(screen: Screen) {
    const clock = vi.spyOn(performance, 'now');
    const progress = new Progress(screen.stream);
    const textAt = (ms: number, done: number, total?: number) => {
      clock.mockReturnValue(ms);
      progress.update(done, total);
      return screen.text;
    };
    return { progress, textAt };
  }

  it('waits a second, then shows bytes, rate and time left, a few times a second', () => {
    const screen = Object.assign(new Screen(), { columns: 80 });
    const { progress, textAt } = progressOn(screen);
    expect(textAt(900, 90e6, 800e6)).toBe('');
    const line = '━━━━━───────────────   25%  200 MB of 800 MB  100 MB/s  6s left';
    expect(textAt(2000, 200e6, 800e6)).toBe(line);
    expect(textAt(2010, 300e6, 800e6)).toBe(line);
    expect(textAt(4000, 400e6)).toBe('400 MB  100 MB/s');
    progress.clear();
    expect(screen.text).toBe('');
  });

  it('fits a narrow terminal', () => {
    expect(progressOn(new Screen()).textAt(2000, 200e6, 800e6)).toBe(' 25%  200 MB of 800 MB  100 MB/s');
  });

  it('writes nothing to a pipe', () => {
    expect(progressOn(Object.assign(new Screen(), { isTTY: false })).textAt(2000, 1, 2)).toBe('');
  });
});

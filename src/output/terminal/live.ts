import { Writable } from 'node:stream';
import { createLogUpdate } from 'log-update';
import { widthOf } from './text.js';

type Render = (size: { width: number; height: number }) => string;

const HIDE_CURSOR = '\u001b[?25l';
const SHOW_CURSOR = '\u001b[?25h';
const ERASE_LINE_ABOVE = '\u001b[1A\u001b[2K';

/**
 * A frame that is redrawn in place. The cursor is hidden only within the single write of a redraw, so no signal can
 * leave it hidden, and log-update installs no exit or signal hooks.
 */
export class LiveView {
  private readonly screen = Object.assign(
    new Writable({
      decodeStrings: false,
      write: (text: string, _encoding, done) => {
        this.pending += text;
        done();
      },
    }),
    { columns: 0, rows: 0 },
  );
  private readonly update = createLogUpdate(this.screen, { showCursor: true });
  private pending = '';
  private frame: readonly string[] = [];
  private render: Render | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {
    stream.on('resize', this.redraw);
  }

  /** Draws a frame now, and again whenever the terminal changes size. */
  show(render: Render): void {
    // A terminal that does not know its size reports 0.
    const columns = this.stream.columns || 80;
    const rows = this.stream.rows || 24;
    // The cursor rests on a line of its own, and erasing to the end of a full line would take its last character.
    const size = { width: Math.max(1, columns - 1), height: Math.max(1, rows - 1) };
    const text = render(size).replace(/\n$/, '');
    const frame = text === '' ? [] : text.split('\n', size.height);
    const isResized = columns !== this.screen.columns || rows !== this.screen.rows;
    // log-update patches a frame rightly only if the number of lines stays the same.
    if (isResized || frame.length !== this.frame.length) this.erase();
    Object.assign(this.screen, { columns, rows });
    if (frame.length > 0) this.update(`${frame.join('\n')}\n`);
    this.frame = frame;
    this.render = render;
    this.flush();
  }

  /** Erases the frame until the next `show`, so that other text can be written. */
  clear(): void {
    this.render = undefined;
    this.erase();
    this.flush();
  }

  close(): void {
    this.stream.off('resize', this.redraw);
    this.clear();
  }

  private readonly redraw = (): void => {
    if (this.render) this.show(this.render);
  };

  private erase(): void {
    this.update.clear();
    // A terminal that has narrowed has wrapped the frame onto more lines than log-update wrote.
    const columns = this.stream.columns || this.screen.columns;
    const linesAt = (line: string, width: number) => Math.max(1, Math.ceil(widthOf(line) / width));
    for (const line of this.frame) {
      this.pending += ERASE_LINE_ABOVE.repeat(Math.max(0, linesAt(line, columns) - linesAt(line, this.screen.columns)));
    }
    this.frame = [];
  }

  private flush(): void {
    if (this.pending !== '') this.stream.write(HIDE_CURSOR + this.pending + SHOW_CURSOR);
    this.pending = '';
  }
}

// What a task can be asked to do. Each kind of input has one kind of operator that reads it.

import type { Emit, TaskInfo } from '../batch/batch.js';
import type { Page } from '../batch/runs.js';
import type { HashSlice, KeySlice } from '../batch/slices.js';
import type { Lines } from '../formats/shared-buffer.js';
import type { ByteRange, Input } from '../input/piece.js';
import type { Blocks } from '../input/stored-blocks.js';
import type { SurveyResult } from '../operators/describe/description.js';
import type { LastTimes } from '../operators/event-times.js';
import type { JoinSlice } from '../operators/join/partitioned.js';
import type { Arrival } from '../operators/join/streams.js';
import type { Source } from '../operators/operator.js';

/** A scan's work. */
export interface PieceWork {
  readonly piece: (ByteRange | Lines | Blocks) & { readonly input: Input };
  /** How many lines of this input came before. Only right when one thread runs every task. */
  readonly linesBefore: number;
  /** Present if the scan reads its events' times. */
  readonly lastTimes?: LastTimes;
  /** Whether the scan reads times, and the lines before this piece are another shard's. */
  readonly startsShard?: boolean;
}

/** How many bytes of the input a piece stands for. */
export function bytesOfPiece(piece: PieceWork['piece']): number {
  if (piece.kind === 'lines') return piece.inputBytes ?? piece.sharedBuffer.length;
  if (piece.kind === 'range') return piece.end - piece.start;
  return piece.blocks[piece.blocks.length - 1].block.end - piece.blocks[0].block.start;
}

interface Inputs {
  readonly piece: PieceWork;
  readonly page: Page;
  readonly keys: KeySlice;
  readonly hashes: HashSlice;
  readonly pairs: JoinSlice;
  readonly arrival: Arrival;
  readonly descriptions: SurveyResult;
}

type SourceWork<Kind extends keyof Inputs = keyof Inputs> = {
  [K in Kind]: { readonly kind: K; readonly input: Inputs[K] };
}[Kind];

export type Work =
  | SourceWork
  /** A slice of an aggregate's distinct values, which its sink adds to their groups. */
  | { readonly kind: 'distinct values'; readonly input: HashSlice }
  /** A stretch of the main thread's own work, such as emitting windows. It cannot be sent to a worker. */
  | { readonly kind: 'step'; run(task: TaskInfo): void };

/** A pipeline's source, under the kind of work that it reads. */
export type SourceByWork = { readonly [K in keyof Inputs]?: Source<Inputs[K]> };

export function read<Kind extends keyof Inputs>(
  sources: SourceByWork,
  work: SourceWork<Kind>,
  task: TaskInfo,
  emit: Emit,
): void {
  const source = sources[work.kind];
  if (!source) throw new TypeError(`this pipeline reads no ${work.kind}`);
  source.read(work.input, task, emit);
}

import { lazyModule } from '../../core/lazy.js';
import type { Path } from '../../core/path.js';
import type { Alternatives } from '../../plan/anchors.js';
import type { SetMember, SetPlan } from '../../plan/set.js';
import { isCollecting } from '../../plan/stages.js';

const v8 = lazyModule<typeof import('node:v8')>('node:v8');

/** A planned set in a form that is cheap to give a thread, which unpacks a query only once an event nominates it. */
export interface PackedSet {
  readonly tags: boolean;
  readonly paths: readonly Path[];
  readonly isOnlyThread: boolean;
  readonly anchorsJson: string;
  readonly members: Uint8Array;
  readonly memberEnds: Uint32Array;
  /** The queries that write rows at the end, or as windows close, even if no event matches them. */
  readonly collecting: readonly number[];
}

export function packSet({ members, tags, paths, reasonForOneThread }: SetPlan): PackedSet {
  const parts = members.map(({ id, stages, needs }) => v8().serialize({ id, stages, needs }));
  let end = 0;
  const memberEnds = Uint32Array.from(parts, (part) => {
    end += part.length;
    return end;
  });
  return {
    tags,
    paths,
    isOnlyThread: reasonForOneThread !== undefined,
    anchorsJson: JSON.stringify(members.map((member) => member.anchors)),
    members: Buffer.concat(parts),
    memberEnds,
    collecting: members.flatMap(({ stages }, i) => (stages.some(isCollecting) ? [i] : [])),
  };
}

export function anchorsOf(set: PackedSet): Alternatives[] {
  return JSON.parse(set.anchorsJson);
}

export function memberAt({ members, memberEnds }: PackedSet, query: number): Omit<SetMember, 'anchors'> {
  return v8().deserialize(members.subarray(query === 0 ? 0 : memberEnds[query - 1], memberEnds[query]));
}

export {
  append,
  appendInteger,
  appendLabel,
  appendLine,
  appendMember,
  appendValue,
  reserve,
  setCompact,
} from './buffer';
export { lineEnd } from './bytes';
export { appendIfCanonical, internSlot, spelledDouble } from './canonical';
export { appendCell, appendUnescaped } from './cells';
export { copyDocuments, countLineEnds, documentEnd } from './documents';
export { scanLines } from './lines';
export { scanMembers, scanValue } from './members';
export { allocate, allocateZeroed, move, release } from './memory';
export { addChild, newRoot } from './paths';
export { appendRows, compareRows, sortRows } from './sort';
export { firstBlock, internKey, keyCount, keyEntry, newTable, releaseTable } from './table';
export { markStops } from './stops';

export {
  append,
  appendLabel,
  appendLine,
  appendMember,
  appendValue,
  reserve,
  setCompact,
} from './buffer';
export { lineEnd, sameButForDigits } from './bytes';
export { appendIfCanonical, internMemberKeys, internSlot, queueSlot, spelledDouble } from './canonical';
export { appendCells, appendUnescaped } from './cells';
export { appendNumber } from './decimal';
export { copyDocuments, countLineEnds, documentEnd } from './documents';
export { scanLines } from './lines';
export { countElements, hasMembers, scanMembers, scanValue } from './members';
export { allocate, allocateZeroed, move, release } from './memory';
export { markNeedles, rehearseNeedles } from './needles';
export { longInteger } from './numbers';
export { addChild, newRoot } from './paths';
export { appendMembers } from './rows';
export { appendRows, compareRows, sortRows } from './sort';
export { bitsBase, markStops } from './stops';
export {
  closeKey,
  firstBlock,
  internKey,
  internQueued,
  keyCount,
  keyEntry,
  newTable,
  openKey,
  queueKey,
  releaseTable,
} from './table';
export { quoteUnits, widen } from './unicode';

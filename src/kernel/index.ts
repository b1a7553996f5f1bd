export { mergeState, stateBytes } from './aggregate/accumulators';
export { fillGroups, fillOnlyGroup } from './aggregate/fill';
export {
  addBatch,
  addDistinctRows,
  addWeightedBatch,
  assignElements,
  findGroups,
  findRepeatedGroups,
  mergeGroups,
  readGroups,
  readGroupsAt,
  sendGroups,
  takePane,
} from './aggregate/groups';
export { appendList } from './aggregate/lists';
export { readPick } from './aggregate/picks';
export { fillResult, fillResults } from './aggregate/results';
export { addToQuantileSketch, raiseRegister } from './aggregate/sketches';
export { correlation, plusFractions, sampleDeviation } from './aggregate/sums';
export {
  append,
  appendCompact,
  appendLabel,
  appendLine,
  appendMember,
  appendValue,
  emptyArena,
  reserve,
  setCompact,
} from './buffer';
export { lineEnd } from './bytes';
export * from './columns/index';
export {
  addSurveyedNumber,
  advanceSurvey,
  deferredValues,
  settleSurvey,
  startSurvey,
  surveyEvent,
} from './fields/survey';
export { fieldAt, fieldCount } from './fields/tree';
export { openEntryStart } from './formats/entries';
export { copyLogRows } from './formats/log-tables';
export { startsWithKey } from './formats/logfmt-keys';
export { prefixEnd } from './formats/prefix';
export { copyRows } from './formats/tables';
export { internMemberKeys, internSlot, spelledDouble } from './hash/canonical';
export {
  arePartners,
  findPartners,
  firstPartner,
  indexPartners,
  markMatched,
  nextPairs,
  nextPartner,
  readJoinRow,
  readUnmatched,
  skipPartners,
  startAtPartner,
} from './hash/join';
export { internKey, keyRow, newKeyTable, releaseKeyTable } from './hash/key-table';
export { keepHashes, partitionRows } from './hash/partition';
export { clearRowTable, dropKnownRows, keepFirstRows, newRowTable } from './hash/row-table';
export { copyDocuments, countLineEnds, documentEnd } from './json/documents';
export { scanLines } from './json/lines';
export { hasMembers, isNumberList, scanMembers, scanValue } from './json/members';
export { longInteger, longIntegerOrder } from './json/numbers';
export { addChild, newRoot } from './json/paths';
export { readStepString, readStepValue } from './json/shapes';
export { bitsBase, markStops } from './json/stops';
export { allocate, allocateZeroed, move, release } from './memory';
export { countBytes, markNeedles } from './needles/marks';
export { sampleNeedles } from './needles/skip';
export { addIfNew, addValuesAt, mergeHeldState, swapLatestRow } from './over/frames';
export { dropBehindThresholds, keepTop, markStarts, readValueAt } from './over/partitions';
export { extractGroup, extractGroups } from './regex/extract';
export { matchPattern, nextMatch, startMatching } from './regex/match';
export { appendCanonical, doubleOf, paneAt } from './rows/keys';
export { copyRowsAt, readRows, readRowsAt, spreadSlots } from './rows/row';
export { holdOnlyNumbers, markShapeSeen, nextUnseenShape } from './rows/seen-shapes';
export { closeSlot, fillNumberSlot } from './rows/slots';
export { writeRows } from './rows/write';
export { countRows, firstRowFrom, sortRows } from './sort/radix';
export * from './text/index';
export { plainTime, setZoneIsUtc } from './text/plain-time';
export { quoteUnits, widen } from './text/unicode';
export * from './view/index';
export { appendCells, appendUnescaped } from './write/cells';
export { appendNumber } from './write/decimal';
export * from './write/rows';

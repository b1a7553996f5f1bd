export { checksum } from './checksum';
export { combineCodes, countClasses, keepClasses, listOtherRows, takeClassSizes } from './classes';
export { fillFromColumn, fillNumbersFromColumn, listSteps, readCodes, readValues } from './decode';
export { encodeColumns, findColumns, writeColumns } from './directory';
export { addGrams, copyGrams, pageHoldsGram, pageOfGram, startGrams, writeGrams } from './grams';
export { shredEvents, startColumns } from './shred';
export { readTally, tallyRows } from './tally';

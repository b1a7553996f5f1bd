export { lowerText, upperText } from './case';
export { byteLength, leftOfText, lengthOfValue, partOfText, positionInText, rightOfText, trimText } from './characters';
export { concatTexts, replaceText, splitElement, splitPart, urlPath } from './pieces';
export { containsAny, containsText, endsWithText, equalsAny, hasPieces, startsWithText } from './search';
export { fillTextSlot, textOfSlot } from './texts';
export { instantText, millisecondsText } from './time';

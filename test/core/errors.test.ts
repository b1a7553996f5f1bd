import { expect, it } from 'vitest';
import { nearest } from '../../src/core/errors.js';

it.each([
  ['lenght', 'length'],
  ['levle', 'level'],
  ['LEVEL', 'level'],
  ['mni', 'min'],
  ['regex_extarct', 'regexp_extract'],
  ['md5', undefined],
  ['tail', undefined],
  ['lower', undefined],
  ['x', undefined],
])('the name close to %s is %s', (name, meant) => {
  expect(nearest(name, ['length', 'level', 'min', 'tag', 'regexp_extract', 'e'])).toBe(meant);
});

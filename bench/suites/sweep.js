import { comparisonSuite } from '../comparison.js';
import aggregates from './sweep/aggregates.js';
import expressions from './sweep/expressions.js';
import formats from './sweep/formats.js';
import forms from './sweep/forms.js';
import realLogs from './sweep/real-logs.js';
import relations from './sweep/relations.js';
import shapes from './sweep/shapes.js';
import spellings from './sweep/spellings.js';
import stages from './sweep/stages.js';
import textLogs from './sweep/text-logs.js';

const cases = [
  expressions,
  spellings,
  aggregates,
  stages,
  relations,
  shapes,
  realLogs,
  forms,
  formats,
  textLogs,
].flat();

export default comparisonSuite(
  cases.map((benchmark) => ({ ...benchmark, runs: 2 })),
  { ranked: true },
);

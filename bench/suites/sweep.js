import { comparisonSuite } from '../comparison.js';
import aggregates from './sweep/aggregates.js';
import expressions from './sweep/expressions.js';
import forms from './sweep/forms.js';
import realLogs from './sweep/real-logs.js';
import shapes from './sweep/shapes.js';
import stages from './sweep/stages.js';

export default comparisonSuite({
  megabytes: 300,
  ranked: true,
  cases: [...expressions, ...aggregates, ...stages, ...shapes, ...realLogs, ...forms].map((benchmark) => ({
    ...benchmark,
    runs: 2,
  })),
});

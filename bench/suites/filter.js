import { comparisonSuite } from '../comparison.js';
import { FILTER_CASES } from './filter-cases.js';

export default comparisonSuite({
  megabytes: 1000,
  cases: FILTER_CASES.map((benchmark) => ({ ...benchmark, floors: ['reading'] })),
});

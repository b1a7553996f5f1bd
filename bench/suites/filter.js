import { comparisonSuite } from '../comparison.js';
import { FILTER_CASES } from './filter-cases.js';

export default comparisonSuite(FILTER_CASES.map((benchmark) => ({ ...benchmark, floors: ['reading'] })));

import { ratio, table } from '../markdown.js';
import { costRatio, measurePerEvent, nanosecondsColumn } from '../per-event.js';
import { COMPILED_CASES } from './per-event-cases.js';

const allocated = ({ costs = {} }) =>
  Object.values(costs)
    .map(({ bytes }) => Math.round(bytes))
    .join(' / ');

const COLUMNS = {
  'by hand': nanosecondsColumn('by hand'),
  generated: nanosecondsColumn('generated'),
  closures: nanosecondsColumn('closures'),
  'generated / by hand': (result) => ratio(costRatio(result, 'generated', 'by hand')),
  'closures / generated': (result) => ratio(costRatio(result, 'closures', 'generated')),
  'bytes allocated': allocated,
};

export default {
  cases: COMPILED_CASES,
  inputsOf: () => [],
  measure: measurePerEvent,
  report: (results) =>
    `${table(results, COLUMNS)}\n- Figures are for one parsed event; bytes follow the columns' order.`,
};

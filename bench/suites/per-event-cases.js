// Each implementation takes the library and gives the function that is called on every event.
import { accessLines, numberLines } from '../data/logs.js';
import { querySet } from '../data/query-sets.js';
import { COMMON_EQUALITY, NESTED_FIELD, REGEX, SUM_OF_100, THREE_AND, THREE_OR } from './filter-cases.js';

function backEnds(query, callOf) {
  return {
    generated: ({ compile }) => callOf(compile(query, { codegen: true })),
    closures: ({ compile }) => callOf(compile(query, { codegen: false })),
  };
}

const predicateCase = ({ name, mql, predicate }) => ({
  name: `matches: ${name}`,
  lines: accessLines,
  // Too many for a branch predictor to learn.
  events: 10_000,
  implementations: { 'by hand': () => predicate, ...backEnds(mql, (query) => (event) => query.matches(event)) },
});

export const COMPILED_CASES = [
  ...[COMMON_EQUALITY, THREE_AND, THREE_OR, NESTED_FIELD, REGEX].map(predicateCase),
  {
    name: `project: ${SUM_OF_100.name}`,
    lines: numberLines,
    events: 1000,
    implementations: {
      'by hand': () => SUM_OF_100.ndjson,
      ...backEnds(SUM_OF_100.mql, (query) => (event) => query.project(event)),
    },
  },
];

export const QUERY_SET_CASE = {
  name: 'QuerySet.match, 1,000 queries',
  lines: accessLines,
  events: 5000,
  implementations: {
    set({ QuerySet }) {
      const set = new QuerySet();
      for (const { id, query } of querySet(1000)) set.add(id, query);
      return (event) => set.match(event);
    },
    loop({ compile }) {
      const queries = querySet(1000).map(({ id, query }) => ({ id, compiled: compile(query) }));
      return (event) => {
        const ids = [];
        for (const { id, compiled } of queries) if (compiled.matches(event)) ids.push(id);
        return ids;
      };
    },
  },
};

export const PER_EVENT_CASES = [...COMPILED_CASES, QUERY_SET_CASE];

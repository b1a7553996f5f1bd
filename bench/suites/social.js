import { comparisonSuite } from '../comparison.js';
import { events, inBoth } from '../sql.js';

/** DuckDB converts every member that a struct declares, so each case declares only those it reads. */
const onSocial = (name, members, query) =>
  inBoth(name, 'social.ndjson', query, { columns: { change: `STRUCT(${members})` } });

const KIND = 'collection VARCHAR, action VARCHAR';
const CREATED = "kind = 'change' and change.action = 'create'";

const LENIENT = events(
  'social.ndjson',
  { change: 'STRUCT(collection VARCHAR, record STRUCT(subject STRUCT(uri VARCHAR)))' },
  ['ignore_errors = true'],
);

const topLiked = (uri, source, collection) => `select ${uri} as uri, count(*) as n from ${source}
  where ${collection} = 'feed.like' group by uri order by n desc, uri limit 10`;

export default comparisonSuite([
  onSocial(
    'count by group',
    'collection VARCHAR',
    `select change.collection as what, count(*) as n from events
    group by what order by n desc, what`,
  ),
  onSocial(
    'distinct users by group',
    KIND,
    `select change.collection as what, count(*) as n, count(distinct author) as users
    from events where ${CREATED} group by what order by n desc, what`,
  ),
  onSocial(
    'min by user, top 10',
    KIND,
    `select author, min(time_us) as began from events
    where ${CREATED} and change.collection = 'feed.post' group by author order by began limit 10`,
  ),
  onSocial(
    'min and max by user, top 10',
    KIND,
    `select author, max(time_us) - min(time_us) as span from events
    where ${CREATED} group by author order by span desc, author limit 10`,
  ),
  {
    name: 'top URLs',
    input: 'social.ndjson',
    mql: topLiked('change.record.subject.uri', 'events', 'change.collection'),
    // A subject is an object in some records and a string in others, so a struct must be told to ignore errors.
    duckdb: {
      'json->>': topLiked("(json->>'$.change.record.subject.uri')", '{lines}', "(json->>'$.change.collection')"),
      'JSON member': {
        sql: topLiked("(change.record.subject->>'uri')", '{events}', 'change.collection'),
        columns: { change: 'STRUCT(collection VARCHAR, record STRUCT(subject JSON))' },
      },
      columns: topLiked('change.record.subject.uri', LENIENT, 'change.collection'),
    },
  },
]);

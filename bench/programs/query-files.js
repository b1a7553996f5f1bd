// Usage: query-files.js QUERY SOURCES_JSON FILE...
import { writeFileSync } from 'node:fs';
import { queryFiles } from '../../dist/index.js';

const [query, sources, ...files] = process.argv.slice(2);
for await (const bytes of queryFiles(query, files, { sources: JSON.parse(sources) }).bytes()) writeFileSync(1, bytes);

// Usage: query-files.js BUILD QUERY SOURCES_JSON FILE...
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [build, query, sources, ...files] = process.argv.slice(2);
const { queryFiles } = await import(pathToFileURL(`${build}/dist/index.js`));
for await (const bytes of queryFiles(query, files, { sources: JSON.parse(sources) }).bytes()) writeFileSync(1, bytes);

// Usage: gunzip.cjs FILE
// Only decompresses, with Node's zlib, which is quicker than the gzip program.
const { createReadStream } = require('node:fs');
const { createGunzip } = require('node:zlib');

createReadStream(process.argv[2], { highWaterMark: 1 << 20 })
  .pipe(createGunzip({ chunkSize: 1 << 20 }))
  .resume();

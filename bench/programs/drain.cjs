// Only empties standard input, with blocking reads into one buffer.
const { readSync } = require('node:fs');

const buffer = Buffer.allocUnsafe(1 << 20);
while (readSync(0, buffer) > 0);

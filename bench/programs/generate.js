// Usage: generate.js MEGABYTES INPUT
import { Store } from '../data/store.js';

new Store(Number(process.argv[2])).generate(process.argv[3]);

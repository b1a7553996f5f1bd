export type { Findings } from '../watch/findings.js';

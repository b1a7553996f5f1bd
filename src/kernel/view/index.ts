export { appendIndented } from './indent';
export { appendLegible, appendLogLine } from './log-line';

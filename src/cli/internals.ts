// What the browser tests and the benchmark need, built so that plain Node can load it. Users get src/index.ts.

export { likelyRangeOf } from '../analysis/likely-range';
export { reportOf } from '../analysis/report';
export { summaryOf } from '../analysis/run-summary';
export {
  compareWithModel,
  comparisonOf,
  isLong,
  outcomeOf,
  tally,
} from '../backends/model/accuracy/comparison';
export { randomExperiment } from '../backends/model/accuracy/random-experiments';
export { predict } from '../backends/model/backend';
export { profileFrom } from '../backends/model/fit/solve';
export { findDevices } from '../backends/native/devices';
export { cudaProgram } from '../code/cuda/export';
export { programOf } from '../code/program';
export { parseExperiment, toMeasure } from '../experiment/schema';
export { packFragment } from '../formats/link-codec';
export { readLabFile } from '../formats/read-file';
export { readRun } from '../formats/run-file';
export { QUESTIONS as PRESETS, questionNamed as presetNamed } from '../questions';
export { answerOf } from '../questions/answer';
export { browserFlags, findBrowser } from './browser';
export { fitWith, withMeasurer } from './measurer';
export { serveSite } from './server';

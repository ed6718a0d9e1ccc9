import { timed } from '../kernels/work';
import { defineQuestion } from './question';
import { didTheyOverlap } from './reading';

export const matmulThreads = defineQuestion({
  name: 'matmul-threads',
  asked:
    'Each of my CPU threads multiplies its own matrices, as with torch.matmul or SGEMM. Can the GPU do them all at once?',
  askedIn: 'pytorch',
  hint: 'Four threads each multiply two matrices for about 8 ms. Two use the simple method, and two work in tiles. Details shows their speed in GFLOP/s, and Occupancy shows whether one kernel fills the GPU.',
  experiment: {
    title: 'Can my threads multiply matrices at once?',
    groups: [
      { name: 'Naive', threads: 2, kernel: { kind: 'matmul', tiled: false, work: timed(8) } },
      { name: 'Tiled', threads: 2, kernel: { kind: 'matmul', tiled: true, work: timed(8) } },
    ],
  },
  answer: (reading) => (reading.metrics.threads.length > 1 ? didTheyOverlap(reading) : null),
});

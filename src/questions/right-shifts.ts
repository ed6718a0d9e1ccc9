import { rollup, sum } from 'd3';
import { counted, formatMs } from '../base/format';
import { coverageOf, lengthOf, union } from '../base/intervals';
import { fixed } from '../kernels/work';
import { jobsOf } from '../trace/jobs';
import { defineQuestion } from './question';
import { says } from './reading';

export const rightShifts = defineQuestion({
  name: 'right-shifts',
  asked:
    'Each of my 56 CPU cores needs a small array shifted. Can they call the GPU asynchronously and carry on working?',
  hint: 'At random moments, each of 56 threads sends a small array to the GPU to have it rotated by every distance. It does work of its own until the answer is back.',
  experiment: {
    title: 'Can 56 cores call the GPU and work meanwhile?',
    topology: { kind: 'service', submit: 'fuse', gatherMs: 2 },
    groups: [
      {
        name: 'Core',
        threads: 56,
        kernelsPerThread: 2,
        pacing: 'wait',
        meanGapMs: 40,
        hostWorkMs: 2,
        transfers: 'both',
        kernel: { kind: 'right-shifts', work: fixed(64) },
      },
    ],
    repetitions: 3,
  },
  causesFor: () => [],
  answer({ experiment, repetition, metrics }) {
    if (experiment.topology.kind !== 'service') return null;
    const workOf = rollup(
      repetition.spans.filter(({ kind }) => kind === 'work'),
      (own) => coverageOf(union(own)),
      ({ thread }) => thread,
    );
    const calls = repetition.kernels.flatMap((kernel) =>
      jobsOf(kernel).map(({ thread, requestMs, doneMs }) => ({
        thread,
        startMs: requestMs,
        endMs: doneMs ?? kernel.endMs,
      })),
    );
    const workedMs = sum(calls, (call) => workOf.get(call.thread)?.(call));
    const served = `${counted(metrics.threads.length, 'thread')} made ${counted(metrics.jobs, 'call')}, and a typical one came back in ${formatMs(metrics.medianLatencyMs)}`;
    return workedMs > 0
      ? says(
          'yes',
          `Yes: ${served}.`,
          `They did ${formatMs(workedMs / metrics.jobs)} of their own work during each, and would have had time for ${formatMs(sum(calls, lengthOf) / metrics.jobs)}.`,
        )
      : says(
          'idle',
          `They can call it: ${served}. They did no work of their own meanwhile; Host work under Submitting gives them some.`,
        );
  },
});

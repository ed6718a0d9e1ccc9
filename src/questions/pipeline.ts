import { sum } from 'd3';
import { hidesCopies, mostHideCopies } from '../analysis/verdict';
import { formatMs } from '../base/format';
import { lengthOf } from '../base/intervals';
import { fixed } from '../kernels/work';
import { defineQuestion } from './question';
import { inDoubt, says } from './reading';

export const pipeline = defineQuestion({
  name: 'pipeline',
  asked:
    'My cudaMemcpyAsync never overlaps my kernels, even with non_blocking=True. Do I need pinned memory, or more streams?',
  askedIn: 'cuda',
  hint: 'One thread works through 256 MiB in eight chunks, on a model of an H200. It uploads each chunk, runs a kernel on it and downloads the result, all in one stream. Try Copies and Host memory under Submitting, and Copy engines under Model parameters.',
  experiment: {
    title: 'How do I overlap my copies with my kernels?',
    engine: 'model',
    groups: [
      {
        kernelsPerThread: 8,
        transfers: 'both',
        copyMode: 'async',
        kernel: { kind: 'hash', workgroupSize: 256, steps: 704, work: fixed(32_768) },
      },
    ],
  },
  dependsOn: 'card',
  answer({ repetition: { copies = [] }, metrics, samples }) {
    if (copies.length === 0) return null;
    const facts = `${formatMs(sum(copies, lengthOf))} of copies and ${formatMs(metrics.busyMs)} of kernels took ${formatMs(metrics.totalMs)} in all`;
    if (hidesCopies(metrics) !== mostHideCopies(samples))
      return inDoubt('whether they overlap', facts);
    return hidesCopies(metrics)
      ? says(
          'overlap',
          `They overlap like this: ${facts}, which hid ${formatMs(metrics.hiddenCopyMs)}.`,
        )
      : says(
          'apart',
          `They don’t overlap yet: ${facts}. It takes several chunks, pinned memory, and other streams for the copies.`,
        );
  },
  comparison: {
    title: 'Compare numbers of chunks',
    sweep: {
      axes: [{ parameter: 'kernelsPerThread', values: [1, 2, 4, 8, 16, 32] }],
      group: 0,
      sameTotalWork: true,
      plot: 'total-time',
    },
  },
});

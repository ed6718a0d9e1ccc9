import { sum } from 'd3';

type Groups = readonly { threads: number; kernelsPerThread: number }[];

export const threadCountOf = (groups: Groups) => sum(groups, ({ threads }) => threads);

/** The kernels of one repetition. */
export const kernelCountOf = (groups: Groups) =>
  sum(groups, ({ threads, kernelsPerThread }) => threads * kernelsPerThread);

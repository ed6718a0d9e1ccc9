import { randomLcg, range } from 'd3';
import { at } from '../../../base/lookup';
import { MIB } from '../../../experiment/limits';
import type { Experiment, ExperimentInput } from '../../../experiment/schema';
import { parseExperiment } from '../../../experiment/schema';
import { mix } from '../../../kernels/job-data';
import { fixed, timed } from '../../../kernels/work';

/** Roughly how fast a device is. It only keeps an experiment short there. */
export interface Speed {
  /** Of one thread of the spin loop. */
  iterationsPerMs: number;
  /** How many such threads it keeps at that speed. */
  parallelThreads: number;
  workgroupSize: number;
}

/** The sizes below suit this GPU, which is about an H200. */
const LARGE_GPU: Speed = {
  iterationsPerMs: 36_000,
  parallelThreads: 57_600,
  workgroupSize: 1024,
};
const MATMUL_SIDE_OF_1_MS = { naive: 1300, tiled: 2200 };
const MOST_WORKGROUPS = 6000;
const GROUP_BYTES = { copied: 32 * MIB, kept: 64 * MIB };

const KERNEL_MS = { least: 0.05, most: 12 };
/** All of a group's kernels, one after another. */
const GROUP_MS = { least: 0.5, most: 40 };

type GroupInput = ExperimentInput['groups'][number];

/** What a matrix's side and a buffer's bytes are multiplied by, on a device that is slower than the large GPU. */
export function scaleOf(speed: Speed): number {
  const throughputOf = (each: Speed) => each.iterationsPerMs * each.parallelThreads;
  return Math.min(1, Math.cbrt(throughputOf(speed) / throughputOf(LARGE_GPU)));
}

function diceOf(seed: number) {
  const random = randomLcg(mix(seed, 0));
  const between = (least: number, most: number) => least * (most / least) ** random();
  const oneOf = <const Values extends unknown[]>(...values: Values): Values[number] =>
    at(values, Math.floor(random() * values.length));
  return {
    oneOf,
    /** The first two times in three. */
    mostly: <const Values extends unknown[]>(...values: Values): Values[number] =>
      random() < 2 / 3 ? values[0] : oneOf(...values.slice(1)),
    /** Even on a logarithmic scale. */
    between,
    whole: (least: number, most: number) => Math.round(between(Math.min(least, most), most)),
  };
}

type Dice = ReturnType<typeof diceOf>;

/** `mostBytes` bounds a job's output. */
function kernelOf({ oneOf, between, whole }: Dice, speed: Speed, jobs: number, mostBytes: number) {
  const shareMs = between(GROUP_MS.least, GROUP_MS.most) / jobs;
  const targetMs = Number(
    Math.min(KERNEL_MS.most, Math.max(KERNEL_MS.least, shareMs)).toPrecision(2),
  );
  const [scale, mostSide] = [scaleOf(speed), Math.sqrt(mostBytes / 4)];
  const workgroupSize = Math.min(speed.workgroupSize, oneOf(64, 256));
  const kib = whole(512 * scale, mostBytes / 1024);
  switch (oneOf('spin', 'spin', 'matmul', 'matmul', 'bandwidth', 'another')) {
    case 'spin': {
      const size = Math.min(speed.workgroupSize, oneOf(64, 256, 1024));
      const most = Math.min(MOST_WORKGROUPS * scale, mostBytes / 4 / size);
      const workgroups = whole(1, Math.max(1, most));
      const crowding = Math.max(1, (workgroups * size) / speed.parallelThreads);
      const work = oneOf(timed(targetMs), fixed((targetMs * speed.iterationsPerMs) / crowding));
      return { kind: 'spin', workgroupSize: size, workgroups, work } as const;
    }
    case 'matmul': {
      const method = oneOf('naive', 'tiled');
      const side = MATMUL_SIDE_OF_1_MS[method] * scale * Math.cbrt(targetMs);
      return {
        kind: 'matmul',
        tiled: method === 'tiled',
        workgroupSize,
        workgroupWidth: workgroupSize === 256 ? 16 : 8,
        work:
          side > mostSide
            ? fixed(whole(mostSide / 4, mostSide))
            : oneOf(timed(targetMs), fixed(side)),
      } as const;
    }
    case 'bandwidth':
      return {
        kind: 'bandwidth',
        workgroupSize,
        itemsPerInvocation: oneOf(1, 16),
        work: fixed(kib),
      } as const;
    case 'another':
      return oneOf(
        { kind: 'hash', workgroupSize, steps: 256, work: fixed(kib * scale) },
        { kind: 'float3-length', workgroupSize, work: fixed(128 * kib) },
        { kind: 'right-shifts', workgroupSize, work: fixed(Math.sqrt(256 * kib)) },
      );
  }
}

function groupOf(dice: Dice, speed: Speed, name: string): GroupInput {
  const { oneOf, mostly } = dice;
  const [threads, kernelsPerThread] = [oneOf(1, 2, 3, 4), oneOf(1, 2, 4, 8)];
  const transfers = mostly('none', 'download', 'both');
  const jobs = threads * kernelsPerThread;
  const mostBytes = transfers === 'none' ? GROUP_BYTES.kept / threads : GROUP_BYTES.copied / jobs;
  return {
    name,
    threads,
    kernelsPerThread,
    kernelsPerSubmit: Math.min(kernelsPerThread, mostly(1, 1, 4)),
    transfers,
    copyMode: mostly('blocking', 'async', 'copy-streams'),
    hostMemory: mostly('pinned', 'pageable'),
    pacing: oneOf('queue-ahead', 'wait'),
    kernel: kernelOf(dice, speed, jobs, mostBytes * scaleOf(speed)),
  };
}

/** One or two groups of one to four threads, with any built-in kernel and way of copying, in one process on one GPU. */
export function randomExperiment(seed: number, speed = LARGE_GPU): Experiment {
  const dice = diceOf(seed);
  const groups = range(dice.oneOf(1, 2, 2)).map((index) =>
    groupOf(dice, speed, `Group ${index + 1}`),
  );
  const topology = dice.mostly(
    { kind: 'device-per-thread' },
    { kind: 'semaphore', permits: dice.oneOf(1, 2) },
    { kind: 'service', submit: dice.oneOf('each', 'batch', 'fuse') },
    { kind: dice.oneOf('device-per-thread', 'context-per-thread') },
  );
  return parseExperiment({
    title: `Random experiment ${seed}`,
    topology,
    groups,
    repetitions: 3,
    seed,
  });
}

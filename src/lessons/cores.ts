import { wavesOf } from '../analysis/baselines';
import { isSwept, winnersAlong } from '../analysis/sweep-results';
import { counted, formatMs, formatNumber, formatRatio } from '../base/format';
import { timed } from '../kernels/work';
import { defineLesson, notYet, passed } from './lesson';
import {
  inGroup,
  MISSING_POINTS,
  noAnswer,
  preset,
  read,
  readPoint,
  soloOf,
  TOO_NOISY,
} from './reading';

/** Without a clear winner, two times further apart than this are no tie either. */
const TIE_WITHIN = 1.5;
/** If 256 times the work takes less than this many times as long, many invocations ran at once. */
const SIDE_BY_SIDE_BELOW = 32;

export const cores = defineLesson({
  name: 'cores',
  title: 'What a GPU core is worth',
  topic: 'How do GPU cores compare with my CPU’s?',
  story: [
    'The box of a graphics card promises thousands of cores, and your CPU has only a handful. Is each of them as fast as one of yours?',
    'The CPU and the GPU get the same loop. First it runs once, as a single invocation. Then it runs more and more times, up to 256 invocations.',
  ],
  experiment: preset('cpu-vs-gpu'),

  question: 'Which will finish the single invocation first?',
  choices: { cpu: 'The CPU core', tie: 'They are about even', gpu: 'The GPU core' },
  explain(run) {
    const [cpuOne, gpuOne, cpuMany, gpuMany] = [0, 4].flatMap((size) =>
      [0, 1].map((side) => readPoint(run, size, side)?.trace),
    );
    if (!cpuOne || !gpuOne || !cpuMany || !gpuMany) return MISSING_POINTS;
    const [cpuMs, gpuMs] = [soloOf(cpuOne), soloOf(gpuOne)];
    const many = `256 invocations took ${formatMs(soloOf(cpuMany))} on the CPU core and ${formatMs(soloOf(gpuMany))} on the GPU.`;
    const isBlurred =
      Math.max(cpuMs, gpuMs) < 3 * Math.max(cpuOne.clock.resolutionMs, gpuOne.clock.resolutionMs);
    if (isBlurred)
      return noAnswer('One invocation was over too soon for these clocks to name a winner.', many);
    const growth = soloOf(gpuMany) / gpuMs;
    const width =
      growth < SIDE_BY_SIDE_BELOW
        ? `The GPU did 256 times the work in only ${formatRatio(growth, 1)} the time, so it ran many invocations side by side.`
        : `The GPU needed ${formatRatio(growth, 1)} the time for 256 times the work, so it ran few invocations side by side.`;
    const caveat = gpuOne.adapters.some(({ software }) => software)
      ? 'This “GPU” is a program that runs on the CPU, so the result says nothing about a graphics card.'
      : 'The CPU ran the loop in JavaScript, and native code may be faster.';
    const winner = isSwept(run) ? winnersAlong(run, 'solo-time')?.winners[0] : undefined;
    const isClose = Math.max(cpuMs / gpuMs, gpuMs / cpuMs) <= TIE_WITHIN;
    const outcome = winner?.name ? (cpuMs < gpuMs ? 'cpu' : 'gpu') : isClose ? 'tie' : null;
    return {
      outcome,
      paragraphs: [
        `One invocation took ${formatMs(cpuMs)} on the CPU core and ${formatMs(gpuMs)} on the GPU.`,
        ...(outcome ? [] : [TOO_NOISY]),
        `${many} ${width}`,
        caveat,
      ],
    };
  },
  challenge: {
    task: 'Give the GPU more workgroups than it can hold at once, so that one kernel needs at least two waves.',
    hints: [
      'First find out how many workgroups fit. Press Run, and read what the feedback says.',
      'The Occupancy tab shows that number too. The setting Workgroups has to go past it.',
      'Set Workgroups to 4096, which is more than most GPUs hold at this size. Then press Run.',
    ],
    solution: inGroup(0, ({ kernel }) => ({ kernel: { ...kernel, workgroups: 4096 } })),
    start: preset('occupancy', {
      sweep: null,
      groups: [{ kernel: { kind: 'spin', workgroupSize: 256, work: timed(10) } }],
    }),
    check(run) {
      const [baseline] = read(run).trace.baselines;
      if (!baseline?.occupancy)
        return notYet('Only a GPU has waves. Set Topology back to Device per thread.');
      const facts = `The kernel has ${counted(baseline.workgroups, 'workgroup')}, and the GPU holds ${formatNumber(baseline.occupancy.resident)} at once`;
      const waves = wavesOf(baseline.workgroups, baseline.occupancy);
      return waves >= 2
        ? passed(`${facts}, so it ran in ${counted(waves, 'wave')}.`)
        : notYet(`${facts}.`);
    },
  },
  takeAway: {
    lesson:
      'A graphics card is fast because it runs many invocations at once, not because one of them is fast. Give it at least as much work as it can hold.',
    cuda: 'To learn how many blocks fit, multiply multiProcessorCount by the result of cudaOccupancyMaxActiveBlocksPerMultiprocessor.',
    openCl:
      'CL_DEVICE_MAX_COMPUTE_UNITS counts compute units, not cores. Each unit holds several work-groups.',
  },
  presets: ['cpu-vs-gpu', 'occupancy'],
});

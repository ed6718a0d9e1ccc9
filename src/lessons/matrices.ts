import { soloRates } from '../analysis/baselines';
import { formatMs, formatNumber, formatRatio } from '../base/format';
import { kernelSpecSchema } from '../kernels/schema';
import { timed } from '../kernels/work';
import { causeIn } from './causes';
import { defineLesson, notYet, passed } from './lesson';
import { inGroup, preset, read, unclear } from './reading';

const SLOW = {
  kind: 'matmul',
  tiled: false,
  workgroupSize: 1,
  workgroupWidth: 1,
  work: timed(8),
} as const;
const FAST = { ...SLOW, tiled: true, workgroupSize: 64, workgroupWidth: 8 };
const GOAL = 2;

export const matrices = defineLesson({
  name: 'matrices',
  title: 'Everyone multiplies matrices',
  topic: 'Can my threads multiply matrices at once?',
  story: [
    'Now for real work: four threads each multiply two matrices. Two of them use the simple method from the textbook. The other two work in small tiles, which needs fewer reads from memory.',
    'The matrices are so large that one multiplication takes 8 ms alone and has many workgroups.',
  ],
  experiment: preset('matmul-threads'),
  question: 'Will the four finish sooner together than one at a time?',
  choices: { yes: 'Yes, they finish sooner', no: 'No, nothing is gained' },
  explain(run) {
    const result = read(run);
    const { trace, verdict, metrics } = result;
    if (verdict.kind === 'inconclusive' || metrics.soloMs === null) return unclear(result);
    const facts = `Together they kept the GPU busy for ${formatMs(metrics.busyMs)}. One at a time they would take ${formatMs(metrics.soloMs)}.`;
    const gains = verdict.kind === 'concurrent';
    const fills = trace.baselines.every(
      ({ workgroups, occupancy }) => occupancy && workgroups >= occupancy.resident,
    );
    const room = fills ? ' Each kernel by itself has enough workgroups to fill the GPU.' : '';
    const [naive, tiled] = trace.baselines.map((each) => soloRates(each, trace.clock).gflops);
    const rates =
      naive && tiled
        ? `Alone, the simple kernel did ${formatNumber(naive)} GFLOP/s and the tiled one ${formatNumber(tiled)}. A GFLOP is a billion additions or multiplications.`
        : [];
    return {
      outcome: gains ? 'yes' : 'no',
      paragraphs: [
        gains
          ? `${facts} That is ${formatRatio(metrics.effectiveConcurrency, 2)} as fast, so one multiplication alone left part of the GPU unused.`
          : facts + room,
        ...(gains ? [] : causeIn(trace, 'gpu-full', 'separate-contexts')),
      ].concat(rates),
    };
  },
  challenge: {
    task: 'Both threads have a poor kernel. Improve the one called “Yours” until it does at least twice the GFLOP/s of “Reference”.',
    hints: [
      'A GPU runs invocations in warps of about 32. A workgroup with a single invocation wastes the rest of its warp.',
      'Look at Workgroup size. Under Kernel there is also a better Method.',
      'Set Workgroup size to 64. Under Kernel, set Method to Tiled. Then press Run.',
    ],
    solution: inGroup(0, () => ({ kernel: kernelSpecSchema.parse(FAST) })),
    start: preset('matmul-threads', {
      groups: [
        { name: 'Yours', kernel: SLOW },
        { name: 'Reference', kernel: SLOW },
      ],
    }),
    check(run) {
      const { baselines, clock } = read(run).trace;
      const [yours, reference] = baselines.map((baseline) => soloRates(baseline, clock).gflops);
      if (
        run.experiment.groups.some(({ kernel }) => kernel.kind !== 'matmul') ||
        !yours ||
        !reference
      ) {
        return notYet('Keep both matrix multiplications, and make them long enough to time.');
      }
      const facts = `Yours did ${formatNumber(yours)} GFLOP/s and the reference ${formatNumber(reference)}, so yours is ${formatRatio(yours / reference, 1)} as fast.`;
      return yours >= GOAL * reference
        ? passed(`${facts} You needed no more threads for that.`)
        : notYet(facts);
    },
  },
  takeAway: {
    lesson:
      'If one kernel already fills the GPU, more threads can’t speed it up. A better kernel can.',
    cuda: 'Tune the block size and use shared memory, or call cuBLAS. For many small matrices, use its batched calls.',
    openCl: 'Tune the local work size, and use local memory.',
  },
  presets: ['matmul-threads'],
});

import { greatest, max, sum } from 'd3';
import { counted, formatMs } from '../base/format';
import { coverageOf } from '../base/intervals';
import { timed } from '../kernels/work';
import type { Repetition } from '../trace/trace';
import { causeIn } from './causes';
import { defineLesson, notYet, passed } from './lesson';
import { inGroup, noAnswer, preset, read, soloOf } from './reading';

const GOAL_MS = 40;

function longestLatencyOfShorts({ kernels }: Repetition) {
  const shorts = kernels.filter(({ baseline }) => baseline === 1);
  return max(shorts, ({ requestMs, doneMs, endMs }) => (doneMs ?? endMs) - requestMs);
}

export const hog = defineLesson({
  name: 'hog',
  title: 'The hog',
  topic: 'Can one long kernel hold up everyone else?',
  story: [
    'One thread, the hog, starts a kernel that takes 100 ms. A moment later, two other threads each begin to send kernels that take only 4 ms.',
    'On a CPU, the operating system would interrupt the long job and let the short ones through. A GPU may or may not do that.',
  ],
  experiment: preset('hog'),
  question: 'How long will the unluckiest short kernel take, from being asked for until it ends?',
  choices: { quick: 'Far less than the hog: it gets through', stuck: 'Most of the hog’s time' },
  explain(run) {
    const { trace, repetition } = read(run);
    const long = repetition.kernels.find(({ baseline }) => baseline === 0);
    const shorts = repetition.kernels.filter(({ baseline }) => baseline === 1);
    const worst = greatest(shorts, ({ requestMs, endMs }) => endMs - requestMs);
    if (!long || !worst) return noAnswer('Some of the kernels are missing from this run.');
    const [hogMs, worstMs] = [soloOf(trace), worst.endMs - worst.requestMs];
    const facts = `A short kernel needs ${formatMs(soloOf(trace, 1))} alone, and the hog ${formatMs(hogMs)}. The unluckiest short kernel took ${formatMs(worstMs)}.`;
    if (trace.clock.resolutionMs > hogMs / 4)
      return noAnswer(
        facts,
        'This browser reports the end of a kernel so late that the wait may be the browser’s own.',
      );
    if (worstMs > hogMs / 2) {
      const besideHogMs = coverageOf([long])({ startMs: worst.requestMs, endMs: worst.endMs });
      const why =
        besideHogMs > worstMs / 2
          ? [
              `The hog was on the GPU for ${formatMs(besideHogMs)} of that time.`,
              ...causeIn(trace, 'separate-contexts', 'gpu-full', 'hardware-queue'),
            ].join(' ')
          : 'For most of that time the hog was not running, so something else held it up. Close other programs, and run it again.';
      return { outcome: 'stuck', paragraphs: [facts, why] };
    }
    if (worstMs > hogMs / 3)
      return noAnswer(
        facts,
        'That lies between the two answers: it ended before the hog did, but was held up for long.',
      );
    const passing = shorts.filter(({ endMs }) => endMs > long.startMs && endMs < long.endMs).length;
    if (passing === 0)
      return noAnswer(
        facts,
        'No short kernel ended while the hog was running, so this run can’t tell whether one would get past it.',
      );
    return {
      outcome: 'quick',
      paragraphs: [
        facts,
        `${counted(passing, 'short kernel')} ended while the hog was still running. So the GPU either ran short kernels beside the hog, or interrupted the hog for them. Not every GPU does that.`,
      ],
    };
  },
  challenge: {
    task: `Make the hog polite. It must still do 100 ms of work, but not in one piece, and no short kernel may take longer than ${GOAL_MS} ms.`,
    hints: [
      'A GPU can always switch to another thread between two kernels. Give it more chances to do so.',
      'For the group Hog, Time per kernel times Kernels per thread has to stay 100 ms.',
      'For the group Hog, set Time per kernel to 5 and Kernels per thread to 20. Then press Run.',
    ],
    solution: inGroup(0, ({ kernel }) => ({
      kernelsPerThread: 20,
      kernel: { ...kernel, work: timed(5) },
    })),
    start: preset('hog'),
    check(run) {
      const { trace, repetition } = read(run);
      const [hogs] = run.experiment.groups;
      const workMs =
        hogs?.kernel.work.kind === 'time'
          ? hogs.threads * hogs.kernelsPerThread * hogs.kernel.work.targetMs
          : sum(repetition.kernels, ({ baseline, soloMs }) => (baseline === 0 ? soloMs : 0));
      const pieces = repetition.kernels.filter(({ baseline }) => baseline === 0).length;
      const worstMs = longestLatencyOfShorts(repetition);
      if (worstMs === undefined) return notYet('Keep the threads with the short kernels.');
      if (workMs < 100) return notYet(`The hog does only ${formatMs(workMs)} of its 100 ms.`);
      if (pieces < 2)
        return notYet(
          `The hog is still in one piece, and a short kernel took ${formatMs(worstMs)}.`,
        );
      const facts = `With ${counted(pieces, 'piece')}, the unluckiest short kernel took ${formatMs(worstMs)}.`;
      return worstMs <= GOAL_MS + trace.clock.resolutionMs
        ? passed(facts)
        : notYet(`${facts} Try smaller pieces, or set the hog’s Pacing to “Wait after each”.`);
    },
  },
  takeAway: {
    lesson:
      'A GPU may not switch to other work until a kernel has ended. To share it, keep your kernels short.',
    cuda: 'Split long kernels. A high-priority stream gets the next free place, but it doesn’t stop a block that is running.',
    openCl: 'Enqueue a large range in pieces, with global_work_offset.',
  },
  presets: ['hog', 'frames'],
});

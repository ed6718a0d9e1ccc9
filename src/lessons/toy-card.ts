import { groups, max, range, sum } from 'd3';
import { counted, formatMs, wordFor } from '../base/format';
import { at } from '../base/lookup';
import { type Experiment, parseExperiment } from '../experiment/schema';
import { fixed } from '../kernels/work';
import type { Trace } from '../trace/trace';
import type { Scene } from './lesson';

// The tour's picture: a run of the scheduler model on a card small enough to draw, cut into frames.

export const CARD = { units: 4, placesPerUnit: 4, mostWorkgroups: 48 };
const PLACES = CARD.units * CARD.placesPerUnit;
const WORKGROUP_MS = 10;
const ITERATION_NS = 1000;
/** This is large enough that workgroups on one unit don’t slow each other down, which keeps the tour simple. */
const AMPLE_LANES = 8192;
/** Launches take microseconds. Events closer than this share a frame. */
const FRAME_STEP_MS = 1;

export function toyExperiment(
  { threads, kernelsPerThread }: Scene,
  workgroups: number,
): Experiment {
  const work = fixed((WORKGROUP_MS * 1e6) / ITERATION_NS);
  return parseExperiment({
    engine: 'model',
    groups: [{ threads, kernelsPerThread, kernel: { kind: 'spin', workgroups, work } }],
    gpu: {
      profile: 'described',
      name: 'a made-up GPU',
      settings: {
        units: CARD.units,
        unitBlocks: CARD.placesPerUnit,
        unitLanes: AMPLE_LANES,
        iterationNs: ITERATION_NS,
      },
    },
  });
}

export type Stage = 'host' | 'queue' | 'running' | 'done';

export interface ToyWorkgroup {
  thread: number;
  /** Its kernel's place among those of its thread, and its own place in that kernel. */
  kernel: number;
  index: number;
  /** Where on the card it runs. */
  unit: number;
  place: number;
}

export interface Frame {
  atMs: number;
  /** One for each workgroup. */
  stages: Stage[];
  caption: string;
}

export interface Film {
  workgroups: ToyWorkgroup[];
  frames: Frame[];
  summary: string;
}

const tickOf = (ms: number) => Math.round(ms / FRAME_STEP_MS) * FRAME_STEP_MS;

/** The model keeps blocks that start together on a unit as one entry. The picture needs each. */
function workgroupsOf({ placement, repetitions }: Trace) {
  const { kernels } = at(repetitions, 0);
  const placed: (ToyWorkgroup & { startMs: number; endMs: number })[] = [];
  const blocks = placement?.blocks.toSorted((a, b) => a.startMs - b.startMs) ?? [];
  for (const { kernel: launched, unit, count, ...times } of blocks) {
    const own = at(kernels, launched);
    const { thread } = own;
    const kernel = kernels.filter((each) => each.thread === thread).indexOf(own);
    const [startMs, endMs] = [tickOf(times.startMs), tickOf(times.endMs)];
    for (const _ of range(count)) {
      const beside = placed.filter((each) => each.unit === unit && each.endMs > startMs);
      const place = range(CARD.placesPerUnit).findIndex((free) =>
        beside.every((each) => each.place !== free),
      );
      const index = placed.filter(
        (each) => each.thread === thread && each.kernel === kernel,
      ).length;
      placed.push({ thread, kernel, index, unit, place, startMs, endMs });
    }
  }
  return placed;
}

export function filmOf(trace: Trace): Film {
  const workgroups = workgroupsOf(trace);
  const { kernels } = at(trace.repetitions, 0);
  const totalMs = max(workgroups, ({ endMs }) => endMs) ?? 0;
  const startsMs = groups(workgroups, ({ startMs }) => startMs).map(([startMs]) => startMs);
  const all = (stage: Stage) => workgroups.map(() => stage);
  const one = wordFor(trace.threads.length, 'thread');
  const frames: Frame[] = [
    {
      atMs: 0,
      stages: all('host'),
      caption: `${counted(kernels.length, 'kernel')} ${wordFor(kernels.length, 'is', 'are')} ready on the CPU. The GPU has nothing to do yet.`,
    },
    {
      atMs: 0,
      stages: all('queue'),
      caption: `The ${one} ${wordFor(trace.threads.length, 'has', 'have')} put the work into the ${wordFor(trace.queues.length, 'queue')}, and can go on with something else.`,
    },
    ...startsMs.map((atMs) => {
      const stages = workgroups.map(
        ({ startMs, endMs }): Stage =>
          endMs <= atMs ? 'done' : startMs <= atMs ? 'running' : 'queue',
      );
      return { atMs, stages, caption: describeCard(stages) };
    }),
    { atMs: totalMs, stages: all('done'), caption: 'All the work is done.' },
  ];
  const how =
    kernels.length > trace.queues.length
      ? 'one kernel after another'
      : `in ${counted(startsMs.length, 'wave')}`;
  return {
    workgroups,
    frames,
    summary: `${counted(workgroups.length, 'workgroup')} ran ${how}, and took ${formatMs(totalMs)}.`,
  };
}

function describeCard(stages: Stage[]): string {
  const countOf = (stage: Stage) => sum(stages, (each) => Number(each === stage));
  const [running, waiting] = [countOf('running'), countOf('queue')];
  const use =
    running === PLACES
      ? `All ${PLACES} places on the card are taken.`
      : `${running} of the card’s ${PLACES} places ${wordFor(running, 'is', 'are')} in use.`;
  if (waiting === 0) return use;
  return running === PLACES
    ? `${use} ${counted(waiting, 'workgroup')} ${wordFor(waiting, 'has', 'have')} to wait for a free place.`
    : `${use} The rest of the work has to wait, because a queue keeps its order.`;
}

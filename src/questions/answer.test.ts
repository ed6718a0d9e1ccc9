import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reportOf } from '../analysis/report';
import { describeScope } from '../analysis/wording/scope';
import { isSameWork } from '../experiment/equality';
import { readLabFile } from '../formats/read-file';
import { QUESTIONS, questionNamed } from '.';
import { answerOf, inFull } from './answer';
import { modelled } from './fixtures/runs';
import { spin } from './question';

const [BROWSER, CUDA] = ['h200-webgpu', 'h200-cuda'];
const recorded = async (name) => {
  const { recording } = QUESTIONS.find((each) => each.name === name);
  return (await readLabFile(new Blob([readFileSync(`public/recordings/${recording}`)]), name)).run;
};
/** A run with every repetition changed, as another GPU might have given it. */
const altered = (run, change) => ({
  ...run,
  traces: run.traces.map((trace) => ({
    ...trace,
    repetitions: trace.repetitions.map((each) => ({ ...each, ...change(each, trace) })),
  })),
});
const tiny = { kind: 'spin', work: { kind: 'fixed', amount: 16 } };

/** For each question, runs that must be answered in different ways, and a part of each answer. */
const CASES = {
  'many-queues': {
    'no: took 4.1× as long as one': () => modelled('many-queues', BROWSER),
    'yes: took 1.0× as long as one': () => modelled('many-queues', CUDA),
    'partly: at most 2 at a time': () => modelled('many-queues', 'rx460'),
  },
  'one-queue': {
    'no: one after another': () => modelled('one-queue', CUDA),
    'yes: at the same time': () =>
      altered(modelled('one-queue', CUDA), ({ kernels }) => ({
        kernels: kernels.map((each) => ({ ...each, startMs: 0.1, endMs: 20.1 })),
      })),
  },
  hog: {
    'yes: held up for 95.3 ms': () => modelled('hog', BROWSER),
    'yes: held up for 9.06 ms': () => modelled('hog', CUDA, { topology: { kind: 'processes' } }),
    'no: no short one was held up': () => modelled('hog', CUDA),
  },
  'matmul-threads': {
    'no: took turns': () => modelled('matmul-threads', BROWSER),
    'yes: at the same time': () =>
      modelled('matmul-threads', CUDA, {
        group: { kernel: { kind: 'matmul', work: { kind: 'fixed', amount: 256 } } },
        settings: { iterationNs: 200 },
      }),
  },
  'late-readback': {
    'longer, late: 1.9× as long as alone, because the threads took turns': () =>
      modelled('late-readback', BROWSER),
    'as-alone, on-time: No read-back was held up': () =>
      modelled('late-readback', CUDA, { group: { pacing: 'wait' } }),
  },
  semaphore: {
    'no: 119 ms with it and 103 ms without. It cost 16% more time': () =>
      modelled('semaphore', BROWSER),
    'helped: It helped here': () =>
      modelled('semaphore', CUDA, { settings: { contexts: 'per-thread', switchMs: 2 } }),
    'untried: Also run without': () =>
      modelled('semaphore', BROWSER, { topology: { kind: 'semaphore' } }),
  },
  'one-pass': {
    'no: 4 dispatches of 20 ms took 80 ms with a pass each': () => modelled('one-pass', BROWSER),
    'yes: 20 ms with one pass': () =>
      altered(modelled('one-pass', BROWSER), ({ kernels }) => ({
        kernels: kernels.map((each) => ({ ...each, endMs: each.startMs + 20 })),
      })),
  },
  frames: {
    'depends: with kernels of 64 ms': () => recorded('frames'),
    'no: over 16 ms': async () =>
      altered(await recorded('frames'), ({ spans }) => ({
        spans: spans.map((each) => ({ ...each, endMs: each.startMs + 16 })),
      })),
    'always: even at best 90 ms': async () =>
      altered(await recorded('frames'), ({ spans }) => ({
        spans: spans.map((each) => ({ ...each, endMs: each.startMs + 90 })),
      })),
  },
  'gpu-service': {
    'fair: 50.9 ms for Greedy and 13.7 ms for Client': () => modelled('gpu-service', BROWSER),
    'unfair: more than one kernel from each': () =>
      modelled('gpu-service', BROWSER, { topology: { kind: 'service' } }),
  },
  'right-shifts': {
    'yes: 56 threads made 112 calls': () => modelled('right-shifts', BROWSER),
    'idle: no work of their own': () =>
      modelled('right-shifts', BROWSER, { group: { hostWorkMs: 0 } }),
  },
  'fused-service': {
    'pays: 8.0× as fast': () => modelled('fused-service', BROWSER),
    'no-gain: for 160 ms, against 160 ms': () =>
      modelled('fused-service', BROWSER, {
        group: { kernel: { ...spin(20), workgroups: 42_240 } },
      }),
  },
  batching: {
    'yes: 2.9× as fast': () => modelled('batching', BROWSER),
    'hardly: with 256': () =>
      modelled('batching', BROWSER, {
        settings: { submitCostMs: 0, kernelCostMs: 0, driverCallMs: 0 },
        group: { kernel: tiny },
      }),
  },
  'float3-length': {
    'tiny: 1 item per invocation': () => modelled('float3-length', BROWSER),
    'same: hardly matters': () =>
      modelled('float3-length', BROWSER, { settings: { units: 1, unitLanes: 64 } }),
  },
  occupancy: {
    '270336: 4,224 workgroups of 64': () => modelled('occupancy', BROWSER),
    '4096: 64 workgroups of 64': () => modelled('occupancy', 'tx2'),
  },
  'cpu-vs-gpu': {
    'one CPU core, then the GPU: With 256 invocations, the GPU was': () => recorded('cpu-vs-gpu'),
    'one CPU core, then one CPU core: With 256 invocations, one CPU core was': async () => {
      const run = await recorded('cpu-vs-gpu');
      const slowed = (trace) => ({
        ...trace,
        baselines: trace.baselines.map((each) => ({ ...each, samplesMs: [500] })),
      });
      return {
        ...run,
        traces: run.traces.map((trace) => (trace.point[1] === 1 ? slowed(trace) : trace)),
      };
    },
  },
  'two-adapters': {
    'yes: 1.0× as long as one': () => modelled('two-adapters', 'two-cards'),
    'one-gpu: the same GPU': () => recorded('two-adapters'),
    'no: one after another': () =>
      modelled('two-adapters', 'two-cards', { topology: { kind: 'semaphore' } }),
  },
  'forgot-to-flush': {
    'unflushed: 25 ms after it was ready, and by then all': () =>
      modelled('forgot-to-flush', 'two-cards'),
    'minor: missed 25%': () =>
      modelled('forgot-to-flush', 'two-cards', { group: { kernel: spin(100) } }),
    'flushed: No thread held its work back': () =>
      modelled('forgot-to-flush', 'two-cards', { group: { submitDelayMs: 0 } }),
  },
  'strong-scaling': {
    'hardly: finished 1.14× as fast': () => modelled('strong-scaling', BROWSER),
    'yes: 6 threads finished 5.89× as fast': () => modelled('strong-scaling', CUDA),
    'partly: 2.00× as fast': () =>
      modelled('strong-scaling', 'rx460', {
        sweep: {
          axes: [{ parameter: 'threads', values: [1, 2, 4] }],
          sameTotalWork: true,
          plot: 'speed-up',
        },
      }),
  },
  'weak-scaling': {
    'hardly: 1.15× as much': () => modelled('weak-scaling', BROWSER),
    'yes: 5.93× as much': () => modelled('weak-scaling', CUDA),
  },
  'cuda-streams': {
    'yes: 1.0× as long as one': () => modelled('cuda-streams', CUDA),
    'no: one after another': () => modelled('cuda-streams', CUDA, { group: { stream: 'null' } }),
  },
  processes: {
    'no: 4.3× as long as one': () => modelled('processes', CUDA),
    'yes: 1.0× as long as one': () =>
      modelled('processes', CUDA, { topology: { kind: 'processes', mps: true } }),
  },
  pipeline: {
    'apart: 12 ms of copies and 6.08 ms of kernels took 18.2 ms': () => modelled('pipeline', CUDA),
    'overlap: took 7.83 ms in all': () =>
      modelled('pipeline', CUDA, { group: { copyMode: 'copy-streams' } }),
  },
  'hardware-queues': {
    'shared: last 1.6 s instead of 800 ms, and a read-back came 2.4 s late': () =>
      modelled('hardware-queues', 'rx460'),
    'enough: up to 8 ran at a time': () =>
      modelled('hardware-queues', 'rx460', { settings: { hardwareQueues: 8 } }),
  },
  'head-of-line': {
    'yes: Thread 4 #1 waited 30 ms': () => modelled('head-of-line', 'single-queue'),
    'no: Not here': () => modelled('head-of-line', CUDA),
  },
  priorities: {
    'after-blocks: waited 10 ms for a place': () => modelled('priorities', 'tx2'),
    'at-once: found room at once': () => modelled('priorities', CUDA),
    'no: ended no sooner': () => modelled('priorities', 'tx2', { settings: { hardwareQueues: 1 } }),
  },
  'null-stream': {
    'serialises: Late #1, 36 ms': () => modelled('null-stream', CUDA),
    'nothing: No kernel waited': () =>
      modelled('null-stream', CUDA, { group: { stream: 'normal' } }),
  },
};

test('every question is tried on runs with different outcomes', () => {
  expect(Object.keys(CASES).sort()).toEqual(QUESTIONS.map(({ name }) => name).sort());
});

test.each(
  Object.entries(CASES).flatMap(([name, cases]) =>
    Object.entries(cases).map((each) => [name, ...each]),
  ),
)('%s answers %s', async (_, expected, runOf) => {
  const [, outcome, words] = /^(.*?): (.*)$/.exec(expected);
  const run = await runOf();
  const answer = answerOf(run);
  expect(answer.outcome).toBe(outcome);
  expect(inFull(answer).toLowerCase()).toContain(words.toLowerCase());
  expect(answer.text.includes('In the model')).toBe(run.traces[0].origin.kind === 'model');
});

test('where the settings no longer ask the question, the headline stands in', () => {
  expect(
    answerOf(modelled('semaphore', CUDA, { topology: { kind: 'device-per-thread' } })).text,
  ).toMatch(/^In the model, the kernels ran at the same time/);
  expect(answerOf(modelled('batching', CUDA, { sweep: null })).outcome).toBe('serial');
  expect(
    answerOf(modelled('hog', CUDA, { sweep: { axes: [{ parameter: 'threads', values: [1, 2] }] } }))
      .outcome,
  ).toBe('best-point');
});

test('scaling on the line between hardly and partly is still known not to be full', () => {
  const run = modelled('strong-scaling', 'rx460');
  const wandering = (slowdown) => ({
    ...run,
    traces: run.traces.map((trace) => ({
      ...trace,
      baselines: trace.baselines.map((each) => ({
        ...each,
        samplesMs: [1, 1, 1, slowdown, slowdown].map((factor) => factor * each.samplesMs[0]),
      })),
    })),
  });
  expect(answerOf(wandering(1)).outcome).toMatch(/hardly|partly/);
  expect(answerOf(wandering(2))).toMatchObject({
    outcome: 'not-fully',
    text: expect.stringContaining('finished 2.00× as fast'),
  });
});

test('clocks that are far apart leave the gain in doubt, but not how long kernels and read-backs took', async () => {
  const run = await recorded('late-readback');
  const [trace] = run.traces;
  const apart = { ...trace, clock: { ...trace.clock, shared: false, uncertaintyMs: 7 } };
  expect(reportOf(apart).headline).toBe(
    'No verdict: the kernels are too short for clocks that agree only to within 14 ms.',
  );
  expect(answerOf({ ...run, traces: [apart] })).toEqual({
    outcome: 'longer, late',
    text: expect.stringMatching(/^Each kernel took [\d.]+× as long as alone\. A read-back took/),
  });
});

test('a wrong output leaves no answer but the doubt', async () => {
  const run = altered(await recorded('hog'), ({ kernels }) => ({
    kernels: kernels.map((each) => ({ ...each, verified: false })),
  }));
  expect(answerOf(run).text).toBe('No verdict: some kernels gave the wrong output.');
});

test.each(QUESTIONS.filter(({ experiment }) => experiment.engine !== 'model'))(
  '$name has a recording of its own experiment, which answers it',
  async ({ name, experiment }) => {
    const run = await recorded(name);
    expect(isSameWork(run.experiment, experiment)).toBe(true);
    expect(run.traces.every(({ origin }) => origin.kind === 'measured')).toBe(true);
    expect(['inconclusive', 'best-point']).not.toContain(answerOf(run).outcome);
  },
);

test('the comparison of ranks is answered in their words, and each point holds for its own kind', () => {
  const { sweep } = questionNamed('processes').comparison;
  const run = modelled('processes', CUDA, { sweep });
  expect(answerOf(run)).toEqual({
    outcome: 'ranks-slower',
    text: 'In the model, the same kernels took 20.1 ms as threads of one process, 85.7 ms as separate processes, 20.1 ms under MPS and 21.1 ms with one rank serving the rest.',
  });
  expect(answerOf(modelled('processes', BROWSER, { sweep })).outcome).toBe('no-slower');
  const scopeAt = (index) =>
    describeScope(
      run,
      run.traces.find(({ point }) => point[0] === index),
    );
  expect([scopeAt(0), scopeAt(1)]).toEqual([
    expect.stringContaining('threads with CUDA streams'),
    expect.stringContaining('separate processes'),
  ]);
});

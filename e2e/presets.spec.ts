import { presetNamed } from '../dist/cli/internals.js';
import { expect, jobsOf, kernelsOf, sharedLab, test, timed } from './lab';
import { expectSameOperations } from './operations';

const spansOf = (trace, kind) => trace.repetitions[0].spans.filter((span) => span.kind === kind);
const firstKernels = (trace) => trace.repetitions[0].kernels;
const distinct = (items, field) => new Set(items.map((item) => item[field])).size;
const inSweepOrder = (traces) =>
  traces.toSorted((a, b) => a.point.join().localeCompare(b.point.join()));
const jobCount = (trace) => jobsOf(firstKernels(trace)).length;

/** What each preset must show on any GPU. Which verdict it gets is the GPU's own business. */
const STRUCTURES = {
  'many-queues': ([trace]) =>
    expect([jobCount(trace), distinct(firstKernels(trace), 'queue')]).toEqual([4, 4]),
  'one-queue': ([trace]) =>
    expect([jobCount(trace), distinct(firstKernels(trace), 'queue')]).toEqual([4, 1]),
  hog([trace]) {
    expect(jobCount(trace)).toBe(13);
    expect(trace.baselines[0].amount).toBeGreaterThan(trace.baselines[1].amount);
  },
  'matmul-threads'([trace]) {
    expect(trace.baselines.map(({ description }) => description)).toEqual([
      expect.stringContaining('naive'),
      expect.stringContaining('tiled'),
    ]);
    for (const { flops, amount } of trace.baselines) expect(flops).toBe(2 * amount ** 3);
  },
  'late-readback'([trace]) {
    expect(spansOf(trace, 'download')).toHaveLength(6);
    for (const { doneMs, readBackMs } of firstKernels(trace))
      expect(readBackMs).toBeGreaterThanOrEqual(doneMs);
  },
  semaphore([trace]) {
    expect(spansOf(trace, 'permit')).toHaveLength(12);
    const kernels = firstKernels(trace);
    for (const [index, { submitMs }] of kernels.slice(1).entries()) {
      expect(submitMs).toBeGreaterThanOrEqual(kernels[index].doneMs - 0.5);
    }
  },
  'one-pass'(traces) {
    expect(traces.map((trace) => [jobCount(trace), firstKernels(trace).length])).toEqual([
      [4, 4],
      [4, 1],
      [4, 1],
    ]);
    expect(firstKernels(traces[2])[0].label).toBe('4 dispatches in one pass');
  },
  frames(traces) {
    expect(traces.map(jobCount)).toEqual([32, 32, 8, 8, 2, 2]);
    for (const trace of traces) {
      const [frames, kernels] = [spansOf(trace, 'frame'), firstKernels(trace)];
      expect(frames[0].startMs).toBeLessThan(kernels[0].startMs);
      expect(frames.at(-1).endMs).toBeGreaterThan(kernels.at(-1).endMs);
      expect(trace.threads[frames[0].thread].label).toBe('Page');
    }
  },
  'gpu-service'([trace]) {
    expect([jobCount(trace), trace.queues.length, trace.threads.at(-1).label]).toEqual([
      21,
      1,
      'Service',
    ]);
  },
  'right-shifts'([trace]) {
    expect([jobCount(trace), spansOf(trace, 'work').length]).toEqual([112, 112]);
    expect(distinct(jobsOf(firstKernels(trace)), 'thread')).toBe(56);
    expect(spansOf(trace, 'upload').length).toBeGreaterThan(0);
    expect(spansOf(trace, 'download')).toHaveLength(spansOf(trace, 'upload').length);
  },
  'fused-service'([trace]) {
    const whole = kernelsOf(trace).find(({ jobs }) => jobs?.length === 8);
    expect(distinct(whole.jobs, 'thread')).toBe(8);
    expect(whole.soloMs).toBeCloseTo(8 * whole.jobs[0].soloMs);
  },
  batching(traces) {
    expect(traces.map(jobCount)).toEqual(Array(5).fill(256));
    expect(traces.map((trace) => distinct(firstKernels(trace), 'submit'))).toEqual([
      256, 64, 16, 4, 1,
    ]);
  },
  'float3-length': (traces) =>
    expect(traces.map(({ baselines }) => baselines[0].workgroups)).toEqual([
      16_384, 4096, 512, 64, 16,
    ]),
  occupancy(traces) {
    const found = traces.map(({ baselines }) => baselines[0].occupancy);
    expect(
      found.map(({ workgroupSize, workgroupBytes }) => workgroupSize + workgroupBytes),
    ).toEqual([64, 4160, 128, 4224, 256, 4352]);
    for (const { resident, launched } of found)
      expect([resident >= 1, launched >= 2 * resident]).toEqual([true, true]);
  },
  'cpu-vs-gpu'(traces) {
    expect(traces.map(({ adapters }) => adapters[0].name === 'CPU')).toEqual(
      Array(5).fill([true, false]).flat(),
    );
    expect(new Set(traces.map(({ baselines }) => baselines[0].amount)).size).toBe(1);
  },
  'two-adapters'([trace]) {
    const [first, second] = trace.adapters.map(({ name }) =>
      name.replace(/ \((high-performance|low-power)\)$/, ''),
    );
    expect(trace.queues.map(({ adapter }) => adapter)).toEqual([0, 1]);
    expect(trace.notices.some(({ kind }) => kind === 'same-gpu')).toBe(first === second);
  },
  'forgot-to-flush'([trace]) {
    const held = firstKernels(trace).find(({ thread }) => thread === 1);
    expect(held.submitMs - held.requestMs).toBeGreaterThanOrEqual(24.9);
    expect(spansOf(trace, 'unsubmitted').map(({ thread }) => thread)).toEqual([1]);
  },
  'strong-scaling': (traces) =>
    expect(traces.map((trace) => [trace.threads.length, jobCount(trace)])).toEqual([
      [1, 12],
      [2, 12],
      [3, 12],
      [4, 12],
      [6, 12],
    ]),
  'weak-scaling': (traces) => expect(traces.map(jobCount)).toEqual([3, 6, 9, 12, 18]),
};

/** The model's answers are the same everywhere. */
const PREDICTIONS = {
  'cuda-streams': 'ran at the same time: 4 kernels took 1.0× as long as one',
  processes: 'the kernels took turns: 4 kernels took 4.3× as long as one',
  pipeline: '12 ms of copies and 6.08 ms of kernels took 18.2 ms in all',
  'hardware-queues': 'too few hardware queues for 8 queues, so 2 kernels ran at a time',
  'head-of-line': 'Thread 4 #1 waited 30 ms behind other streams’ kernels in a hardware queue',
  priorities: 'Urgent #1 waited 10 ms for a place, and then ended 60 ms before Bulk #1',
  'null-stream': '2 kernels had to wait because of it. The longest wait was that of Late #1, 36 ms',
};

const shared = sharedLab();

for (const [name, prediction] of Object.entries(PREDICTIONS)) {
  test(name, async () => {
    const lab = shared();
    await lab.select('Question').selectOption(name);
    await expect(lab.verdict).toContainText(prediction);
    await expect(lab.verdict).toContainText('A model, not a measurement');
    expect(lab.hostThreads()).toEqual([]);
  });
}

test('every preset on offer is tested here', async () => {
  const lab = shared();
  const offered = await lab
    .select('Question')
    .locator('option')
    .evaluateAll((options) => options.map(({ value }) => value));
  expect(offered).toEqual(Object.keys({ ...STRUCTURES, ...PREDICTIONS }));
});

for (const [name, checkStructure] of Object.entries(STRUCTURES)) {
  test(name, async () => {
    const lab = shared();
    await lab.select('Question').selectOption(name);
    await lab.run();
    const { ending, skipped, traces, experiment } = await lab.save('run');
    expect({ ending, skipped }).toEqual({ ending: 'complete', skipped: [] });
    for (const trace of traces) {
      // More are added only while the verdict is in doubt.
      expect(trace.repetitions.length).toBeGreaterThanOrEqual(experiment.repetitions);
      expect(trace.repetitions.length).toBeLessThanOrEqual(4 * experiment.repetitions);
      expect(jobsOf(kernelsOf(trace)).filter(({ verified }) => verified !== true)).toEqual([]);
    }
    checkStructure(inSweepOrder(traces));
    await lab.button('Details').click();
    await expect(lab.page.locator('.scope')).toContainText('This holds for');
    if (name === 'two-adapters' && traces[0].notices.some(({ kind }) => kind === 'same-gpu'))
      await expect(lab.verdict).toContainText('On two separate cards, the model below takes 20 ms');
    expectSameOperations({ experiment, traces });
  });
}

for (const name of Object.keys(PREDICTIONS)) {
  test(`${name}, with kernels that fit any GPU, does on WebGPU what it does in the model`, async () => {
    const lab = shared();
    const groups = presetNamed(name).experiment.groups.map((group) => ({
      ...group,
      kernel: timed(2),
    }));
    expectSameOperations(
      await lab.measure({ groups, topology: presetNamed(name).experiment.topology }),
    );
  });
}

for (const topology of [{ kind: 'semaphore', permits: 2 }, { kind: 'service' }]) {
  test(`every setting of a thread means the same in the model, under a ${topology.kind}`, async () => {
    const lab = shared();
    const settings = {
      threads: 3,
      kernelsPerThread: 5,
      kernelsPerSubmit: 2,
      transfers: 'both',
      submitDelayMs: 1,
      hostWorkMs: 1,
    };
    expectSameOperations(
      await lab.measure({ topology, groups: [{ ...settings, kernel: timed(1) }] }),
    );
  });
}

import { range } from 'd3';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { expectedErrorOf } from '../../../analysis/wording/expected-error';
import { InputError } from '../../../base/errors';
import { isBrowserGpu, modelledGpuSchema } from '../../../experiment/gpu-settings';
import { parseExperiment } from '../../../experiment/schema';
import { checkedOn, compareWithModel, isLong } from '../accuracy/comparison';
import { randomExperiment } from '../accuracy/random-experiments';
import { predict, predictBeside } from '../backend';
import { model, spin } from '../fixtures/models';
import { accuracyOf, checksumOf, PROFILES } from '../profiles';
import { soloTimesOfRun } from '../solo-times';
import { fitProfile } from './fit';

const LIMITS = { workgroupSize: 1024, workgroupBytes: 49_152 };
const near = (value, share = 0.15) => ({
  asymmetricMatch: (found) => Math.abs(found / value - 1) < share,
  toString: () => `near ${value}`,
});

// A fit measures less as it gets older, so the tests keep its clock.
let nowMs = 0;
beforeEach(() => {
  nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
});
afterEach(() => vi.restoreAllMocks());

/** A made-up card, which the model plays. */
const cardOf = (api, settings, makeUp) => ({
  api,
  limits: { ...LIMITS, makeUp },
  measure: async (experiment) => model(`h200-${api}`, experiment, settings).trace,
});

const SMALL = { units: 6, iterationNs: 60, memoryGbPerSecond: 40, naiveStepCost: 9 };
const SLOW_BROWSER = { ...SMALL, threadCopyGbPerSecond: 0.8, threadDownGbPerSecond: 0.5 };
const SLOW_BUS = { ...SMALL, unitThreads: 1536, copyGbPerSecond: 6, pageableGbPerSecond: 2 };
const LIKE_A_CPU = { contexts: 'together', outOfOrder: 'together' };
const TWO_AT_A_TIME = { hardwareQueues: 2, queueMapping: 'fixed', queueRelease: 'finished' };

test.each([
  [
    'webgpu',
    SLOW_BROWSER,
    undefined,
    {
      units: 6,
      unitThreads: 2048,
      contexts: 'per-thread',
      preemption: 'block',
      timeSliceMs: near(1.07),
    },
  ],
  [
    'cuda',
    SLOW_BUS,
    { units: 6, unitThreads: 1536, unitSharedBytes: 233_472, copyEngines: 5 },
    {
      units: 6,
      unitThreads: 1536,
      unitSharedBytes: 233_472,
      copyEngines: 2,
      contexts: 'shared',
      eventOrder: 'as-ended',
      timeSliceMs: near(2.1),
      copyGbPerSecond: near(6),
      pageableGbPerSecond: near(2),
    },
  ],
  [
    'opencl',
    { ...SMALL, ...LIKE_A_CPU },
    { units: 6 },
    { ...LIKE_A_CPU, eventOrder: 'as-launched', barStart: 'reached' },
  ],
  // As on Intel, the driver's count is not that of the units.
  [
    'opencl',
    { ...SMALL, ...TWO_AT_A_TIME, barStart: 'first-block' },
    { units: 48 },
    { units: 6, outOfOrder: 'in-turn', barStart: 'first-block', ...TWO_AT_A_TIME },
  ],
])(
  'a %s fit to a card with %j finds its rules and rates, and predicts it',
  async (api, settings, makeUp, found) => {
    const [card, fractions] = [cardOf(api, settings, makeUp), []];
    const { gpu, checks, speed } = await fitProfile(card, ({ fraction }) =>
      fractions.push(fraction),
    );
    expect(modelledGpuSchema.parse(gpu).settings).toMatchObject({
      api,
      iterationNs: near(60, 0.03),
      memoryGbPerSecond: near(40),
      ...found,
    });
    expect(isBrowserGpu(gpu)).toBe(api === 'webgpu');
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(accuracyOf(gpu).runs).toBe(checks.length);

    const unseen = [];
    for (const seed of range(4001, 4031)) {
      const experiment = randomExperiment(seed, speed);
      unseen.push({ experiment, trace: await card.measure(experiment) });
    }
    const long = unseen.filter(isLong);
    const close = long.filter((sample) => compareWithModel(sample, gpu).isClose);
    expect(close.length / long.length).toBeGreaterThanOrEqual(0.9);
  },
  60_000,
);

test.each([
  [450, true],
  [3000, false],
])(
  'with runs of %i ms, whether a fit ends within 30 s is %s, and it checks a dozen or more',
  async (runMs, isInTime) => {
    const card = cardOf('webgpu', SMALL);
    const slow = {
      ...card,
      measure(experiment) {
        nowMs += runMs;
        return card.measure(experiment);
      },
    };
    function profileFrom() {
      nowMs += 5000;
      return { profile: 'fitted', settings: SMALL };
    }
    const { checks } = await fitProfile(slow, undefined, { profileFrom, checkedOn });
    expect([nowMs <= 30_000, checks.length >= 12]).toEqual([isInTime, true]);
  },
);

test('a fit ends at the first failure, and says when a card refuses its experiments', async () => {
  const card = cardOf('webgpu', SMALL);
  const failing = (error) => ({
    ...card,
    measure: (experiment) => (experiment.title ? Promise.reject(error) : card.measure(experiment)),
  });
  await expect(fitProfile(failing(new Error('Stopped.')))).rejects.toThrow('Stopped.');
  await expect(fitProfile(failing(new InputError('Too large.')))).rejects.toThrow(
    'refused nearly all',
  );
});

const MINE = PROFILES['h200-cuda'].fit;
const traceOn = (gpu) => predict(parseExperiment({ groups: [{}], gpu })).traces[0];

test('a fit’s error holds only for its own settings, in any order', () => {
  const reordered = Object.fromEntries(Object.entries(MINE.settings).reverse());
  expect(traceOn({ ...MINE, settings: reordered })).toMatchObject({
    accuracy: MINE.checked.accuracy,
    notices: [],
  });
  expect(traceOn({ ...MINE, settings: { ...MINE.settings, units: 3 } }).accuracy).toBeUndefined();
});

test('a fit that was stored without the kernels’ rates is a browser’s, and asks to be run again', () => {
  const gpu = { profile: 'fitted', settings: { contexts: 'shared' } };
  expect(isBrowserGpu(gpu)).toBe(true);
  expect(traceOn(gpu).notices).toEqual([{ kind: 'old-fit' }]);
});

test('a fit without the newest rates has no error to give, even if it was checked', () => {
  const { wakeMs: _, ...settings } = MINE.settings;
  const trace = traceOn({
    ...MINE,
    settings,
    checked: { ...MINE.checked, checksum: checksumOf(settings) },
  });
  expect([trace.accuracy, trace.notices]).toEqual([undefined, [{ kind: 'old-fit' }]]);
});

test('a sweep’s skipped point does not get the time of another', () => {
  const sweep = { axes: [{ parameter: 'targetMs', values: [5, 20] }] };
  const run = predict(parseExperiment({ groups: [{ kernel: spin(20) }], sweep }));
  const solos = soloTimesOfRun({ ...run, traces: run.traces.slice(0, 1) });
  expect(solos.map(({ spec, ms }) => [spec.work.targetMs, ms])).toEqual([[5, 5]]);
});

test.each([
  ['one experiment', {}],
  ['a sweep', { sweep: { axes: [{ parameter: 'threads', values: [1, 2] }] } }],
  ['a sweep of sizes', { sweep: { axes: [{ parameter: 'workgroupSize', values: [64, 1024] }] } }],
  ['a sweep of times', { sweep: { axes: [{ parameter: 'targetMs', values: [5, 20] }] } }],
  ['a comparison', { topology: { kind: 'semaphore', alsoWithout: true } }],
])('beside %s, a model of the same card takes the solo times, and no other does', (_, more) => {
  const experiment = parseExperiment({
    groups: [{ threads: 2, kernel: spin(20) }],
    ...more,
    gpu: MINE,
  });
  const slower = predict({
    ...experiment,
    gpu: { profile: 'h200-cuda', settings: { iterationNs: 50 } },
  });
  const measuredOn = (backend, name) => {
    const on = (trace) =>
      trace && { ...trace, origin: { kind: 'measured', backend }, adapters: [{ name }] };
    return { ...slower, traces: slower.traces.map(on), before: on(slower.before) };
  };
  const solosOf = ({ traces, before }) =>
    traces
      .concat(before ?? [])
      .map(({ baselines: [{ amount, samplesMs }] }) => [amount, samplesMs]);
  const beside = predictBeside(measuredOn('cuda', MINE.name), experiment);
  expect(solosOf(beside)).toEqual(solosOf(slower));
  expect(expectedErrorOf(beside.traces[0]).text).toContain('time alone was measured');
  for (const other of [measuredOn('opencl', MINE.name), measuredOn('cuda', 'Another card')])
    expect(predictBeside(other, experiment)).toEqual(predict(experiment));
});

import { expect, test } from 'vitest';
import { fixed } from '../../kernels/work';
import { model, spin } from './fixtures/models';

// Each test starts from a host that costs nothing, and gives it the one cost that it is about.

const FREE = {
  kernelOverheadMs: 0,
  submitCostMs: 0,
  launchLatencyMs: 0,
  noticeLagMs: 0,
  copyEngines: 2,
  copyGbPerSecond: 10,
  pageableGbPerSecond: 1,
};
const on = (api, groups, settings, topology?) =>
  model('two-cards', { groups, topology }, { ...FREE, gpus: 1, api, ...settings });
const timesOf = (events, field) => events.map((each) => Number(each[field].toFixed(2)));
/** A job that moves 1,024,000 bytes each way. */
const copying = (more) => ({
  transfers: 'both',
  kernel: { kind: 'bandwidth', work: fixed(1000) },
  ...more,
});

test.each([
  ['cuda', [2, 3, 4]],
  ['webgpu', [4, 4.1, 4.2]],
])('the kernels of one submit on %s start at %j', (api, startsMs) => {
  const group = { kernelsPerThread: 3, kernelsPerSubmit: 3, kernel: spin(0.1) };
  const { kernels } = on(api, [group], { submitCostMs: 2, kernelCostMs: 1 }).repetition;
  expect(timesOf(kernels, 'startMs')).toEqual(startsMs);
});

test.each([
  ['at once', 0, 'device-per-thread', 2],
  ['after the other has returned', 2, 'device-per-thread', 1],
  ['at once, in a context of its own', 0, 'context-per-thread', 1],
])(
  'a call that is made %s is slowed only by a rival in its context',
  (_, startDelayMs, kind, callMs) => {
    const groups = [{ kernel: spin(10) }, { startDelayMs, kernel: spin(10) }];
    const settings = { submitCostMs: 1, rivalShare: 1, contexts: 'together' };
    const second = on('cuda', groups, settings, { kind }).repetition.kernels.find(
      ({ thread }) => thread === 1,
    );
    expect(second.startMs - second.submitMs).toBeCloseTo(callMs);
  },
);

test.each([
  ['cuda', 30],
  ['opencl', 20],
])(
  'on %s a thread with a pageable download hears of its second kernel after %i ms',
  (api, doneMs) => {
    const group = {
      kernelsPerThread: 3,
      transfers: 'download',
      hostMemory: 'pageable',
      kernel: spin(10),
    };
    const [, second] = on(api, [group]).repetition.kernels;
    expect(second.doneMs).toBeCloseTo(doneMs, 1);
  },
);

test('a pinned copy passes a pageable one, and another pageable one waits', () => {
  const groups = ['pageable', 'pinned', 'pageable'].map((hostMemory) => copying({ hostMemory }));
  const uploads = on('cuda', groups).repetition.copies.filter(
    ({ direction }) => direction === 'in',
  );
  expect(timesOf(uploads, 'endMs')).toEqual([1.02, 0.1, 2.05]);
});

test('a permit has its own cost, and a service’s data is copied into both messages', () => {
  const settings = { permitMs: 3, wakeMs: 2, messageGbPerSecond: 0.1 };
  const added = (topology) =>
    on('webgpu', [copying()], settings, topology).metrics.totalMs -
    on('webgpu', [copying()], {}, topology).metrics.totalMs;
  expect(added({ kind: 'semaphore' })).toBeCloseTo(3);
  expect(added({ kind: 'service' })).toBeCloseTo(2 * (2 + 10.24));
});

test.each([
  ['in time for the first look', 0.05, 0],
  ['in a close race with it', 0.2, 0.9],
  ['before the second look', 0.5, 1.5],
  ['later', 7, 0.5],
])('a kernel that ends %s waits for a poll as long as it does on average', (_, ms, lagMs) => {
  const [kernel] = on('webgpu', [{ kernel: spin(ms) }], { pollMs: 1, firstLookMs: 0.2 }).repetition
    .kernels;
  expect(kernel.doneMs - kernel.endMs).toBeCloseTo(lagMs);
});

test('a callback after a submit of several kernels waits for their queue, and not for the launch order', () => {
  const short = {
    startDelayMs: 1,
    kernelsPerThread: 2,
    kernelsPerSubmit: 2,
    transfers: 'download',
    kernel: spin(1),
  };
  const { kernels } = on('opencl', [{ kernel: spin(20) }, short], {
    eventOrder: 'as-launched',
  }).repetition;
  expect(timesOf(kernels, 'doneMs')).toEqual([20, 3, 3]);
});

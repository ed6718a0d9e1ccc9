import fc from 'fast-check';
import { expect, test } from 'vitest';
import { predict } from '../backends/model/backend';
import { spin } from '../backends/model/fixtures/models';
import { parseExperiment } from '../experiment/schema';
import { decodeLink, encodeFragment } from '../formats/permalink';
import { plainAdviceOf } from './fixes/advice';
import { findingsOf, fixOf } from './fixtures/findings';
import { EXACT_CLOCK, traceOf } from './fixtures/traces';
import { reportOf } from './report';
import { describeFixResult } from './wording/comparison';
import { describeFinding } from './wording/findings';
import { describeFix } from './wording/fixes';
import { describeMainReason, describeWaits } from './wording/reasons';
import { describeScope } from './wording/scope';

const run = (profile, group, fields = {}) =>
  predict(
    parseExperiment({
      groups: [group].flat(),
      engine: 'model',
      ...fields,
      gpu: { profile, settings: fields.gpu ?? {} },
    }),
  );
const causesOf = ({ traces: [trace] }) => findingsOf(trace).map(({ cause }) => cause);
const tiny = { kind: 'spin', work: { kind: 'fixed', amount: 16 } };
const chunks = {
  kernelsPerThread: 6,
  transfers: 'both',
  copyMode: 'async',
  kernel: { kind: 'hash', steps: 600, workgroupSize: 256, work: { kind: 'fixed', amount: 32_768 } },
};

/** The same times as a measurement has them, without the model's reasons. */
const asMeasured = ({ traces: [trace], ...rest }) => ({
  ...rest,
  traces: [
    {
      ...trace,
      origin: { kind: 'measured', backend: 'webgpu' },
      repetitions: trace.repetitions.map(({ copies, kernels, ...repetition }) => ({
        ...repetition,
        kernels: kernels.map(({ steps, ...kernel }) => kernel),
      })),
    },
  ],
});

const IN_BROWSER = [
  ['separate-contexts', 'Fuse the jobs into one dispatch', { threads: 4 }],
  ['same-stream', 'Fuse the jobs into one dispatch', { kernelsPerThread: 4 }],
  [
    'same-stream',
    'Fuse the jobs into one dispatch',
    { kernelsPerThread: 4, kernelsPerSubmit: 4, passes: 'one' },
  ],
  [
    'separate-contexts',
    'Cut the long kernel into short ones',
    [
      { kernel: spin(100) },
      { startDelayMs: 10, kernel: spin(4) },
      { startDelayMs: 10, kernelsPerThread: 6, pacing: 'wait', kernel: spin(4) },
    ],
  ],
  [
    'host-sync',
    'Queue the work without waiting',
    { kernelsPerThread: 10, pacing: 'wait', kernel: spin(1) },
  ],
  ['host-late', 'Submit the work at once', { threads: 4, submitDelayMs: 200, kernel: spin(3) }],
  ['host-late', 'Start the threads together', [{}, { startDelayMs: 100 }]],
  [
    'host-late',
    'Share the host’s work among more threads',
    { kernelsPerThread: 12, hostWorkMs: 10, kernel: spin(3) },
  ],
  ['launch-bound', 'Send the kernels in one submit', { kernelsPerThread: 200, kernel: tiny }],
  [
    'permit',
    'Drop the semaphore',
    { threads: 4, kernelsPerThread: 3, pacing: 'wait', kernel: spin(8) },
    { topology: { kind: 'semaphore' } },
  ],
];

const NATIVE = [
  ['same-stream', 'Give each kernel a stream of its own', { kernelsPerThread: 4 }],
  [
    'separate-contexts',
    'Run the processes under MPS',
    { threads: 4 },
    { topology: { kind: 'processes' } },
  ],
  ['null-stream', 'Keep out of the default stream', { threads: 3, stream: 'null' }],
  [
    'hardware-queue',
    'Fuse the jobs into one dispatch',
    { threads: 8 },
    { gpu: { hardwareQueues: 2, queueRelease: 'finished' } },
  ],
  [
    'hardware-queue',
    'Launch into the streams in turn',
    { threads: 4, kernelsPerThread: 2, kernelsPerSubmit: 2 },
    { gpu: { hardwareQueues: 1, queueMapping: 'fixed', kernelCostMs: 0 } },
  ],
  ['same-stream', 'Give the copies streams of their own', chunks],
  ['pageable-copy', 'Pin the host memory', { ...chunks, hostMemory: 'pageable' }],
];

test.each([
  ...IN_BROWSER.map((each) => ['h200-webgpu', ...each]),
  ...NATIVE.map((each) => ['h200-cuda', ...each]),
])(
  'on %s, %s comes first, and "%s" gains through its link',
  (profile, cause, title, group, fields) => {
    const before = run(profile, group, fields);
    const fix = fixOf(before, before.traces[0]);
    expect([causesOf(before)[0], fix.title]).toEqual([cause, title]);
    const after = predict(decodeLink(encodeFragment(fix.experiment)));
    expect(after.experiment.gpu).toEqual(before.experiment.gpu);
    expect(after.before).toEqual(before.traces[0]);
    expect(describeFixResult(after).outcome).toBe('gain');
  },
);

test.each(IN_BROWSER)(
  '%s is read from a measurement’s times alone, and leads to "%s"',
  (cause, title, group, fields) => {
    const measured = asMeasured(run('h200-webgpu', group, fields));
    const [first] = findingsOf(measured.traces[0]);
    expect([first.cause, first.isInferred, fixOf(measured, measured.traces[0]).title]).toEqual([
      cause,
      cause !== 'permit',
      title,
    ]);
  },
);

test.each([
  ['a lone kernel', {}],
  ['streams that overlap', { threads: 4 }],
])('%s has no finding and no fix', (_, group) => {
  const clean = run('h200-cuda', group);
  expect([causesOf(clean), fixOf(clean, clean.traces[0])]).toEqual([[], null]);
});

test.each(['h200-cuda', 'h200-webgpu'])('on a full %s nothing would help', (profile) => {
  const full = run(profile, {
    threads: 3,
    kernelsPerThread: 2,
    kernel: spin(10, { workgroups: 20_000 }),
  });
  for (const each of [full, asMeasured(full)])
    expect([causesOf(each), fixOf(each, each.traces[0])]).toEqual([['gpu-full'], null]);
});

test('a remedy beyond WebGPU has the model on both sides', () => {
  const measured = asMeasured(run('h200-webgpu', [{ name: 'A' }, { name: 'B' }]));
  const after = predict(fixOf(measured, measured.traces[0]).experiment);
  expect([after.experiment.engine, after.before.origin.kind]).toEqual(['model', 'model']);
  expect(describeFixResult(after).text).toBe(
    'In the model, the fix worked: the total time fell from 42.8 ms to 20.1 ms, which is 2.1× as fast.',
  );
});

test('a fix that gains nothing, loses, or is lost in the noise says so', () => {
  const lasting = (...totalsMs) => traceOf(totalsMs.map((ms) => [[0, ms, 20]]));
  const resultOf = (...totalsMs) =>
    describeFixResult({
      experiment: { before: {} },
      before: lasting(20, 20, 30, 30, 30),
      traces: [lasting(...totalsMs)],
    });
  expect(resultOf(29.5).text).toBe(
    'The fix gained nothing: the total time went from 30 ms to 29.5 ms.',
  );
  expect(resultOf(60).text).toBe(
    'The fix made it slower: the total time rose from 30 ms to 60 ms.',
  );
  expect(resultOf(15, 15, 24, 40, 40).outcome).toBe('unclear');
  const onFasterGpu = {
    experiment: { before: {} },
    before: lasting(20),
    traces: [traceOf([[[0, 14, 14]]])],
  };
  expect(describeFixResult(onFasterGpu).outcome).toBe('unclear');
});

test('where a driver needs no flush, a submit delay holds the next kernel up, and has its fix', () => {
  const startsMs = [0, 30, 60];
  const bars = startsMs.map((startMs) => [startMs, startMs + 5, 5, { thread: 0, queue: 0 }]);
  const trace = traceOf([bars], { origin: { kind: 'measured', backend: 'opencl' } });
  trace.repetitions[0].spans = startsMs.map((startMs) => ({
    kind: 'unsubmitted',
    thread: 0,
    startMs,
    endMs: startMs + 30,
  }));
  const experiment = parseExperiment({ groups: [{ kernelsPerThread: 3, submitDelayMs: 30 }] });
  expect(findingsOf(trace).map((each) => describeFinding(each, reportOf(trace)))).toEqual([
    'Work was ready but not submitted: 2 kernels sat on the host for up to 25 ms.',
  ]);
  expect(fixOf({ experiment, traces: [trace] }, trace).title).toBe('Submit the work at once');
});

test('the headline counts idle time', () => {
  const { headline } = reportOf(
    run('h200-webgpu', { threads: 4, submitDelayMs: 200, kernel: spin(3) }).traces[0],
  );
  expect(headline).toMatch(
    /4 kernels took 71\.\d× as long as one, with no kernel running for 94% of that time/,
  );
});

test('copies that ran beside kernels are not called taking turns', () => {
  const { verdict, headline } = reportOf(run('h200-cuda', { ...chunks, threads: 3 }).traces[0]);
  expect(verdict.kind).toBe('concurrent');
  expect(headline).toContain('copies ran at the same time as other work');
});

test('CPU workers keep the CPU busy, and their answer holds for it', () => {
  const trace = traceOf(
    [
      [
        [0, 5, null],
        [5, 10, null],
      ],
    ],
    { queues: [0, 1].map((thread) => ({ label: 'core', thread, adapter: 0 })) },
  );
  expect(reportOf(trace).headline).toContain('kept the CPU busy');
  expect(describeScope({}, trace)).toContain('on this CPU');
});

test('several WebGPU devices stand for processes, and not for streams', () => {
  const measured = asMeasured(run('h200-webgpu', { threads: 4 }));
  expect(describeScope(measured, measured.traces[0])).toMatch(
    /MPI ranks.*CUDA streams or OpenCL queues .* the opposite/,
  );
});

const lastOf = ({ traces: [trace] }) => [
  trace,
  trace.repetitions[0],
  trace.repetitions[0].kernels.at(-1),
];

test.each([6, 8, 20])(
  'a thread busy with %i large copies is not said to have nothing to send',
  (kernelsPerThread) => {
    const gpu = {
      threadCopyGbPerSecond: 1.5,
      threadDownGbPerSecond: 1.5,
      stagedUpGbPerSecond: 5.5,
      stagedDownGbPerSecond: 3.2,
    };
    const [trace] = run('h200-webgpu', { ...chunks, kernelsPerThread }, { gpu }).traces;
    expect(describeFinding(findingsOf(trace)[0], reportOf(trace))).toContain(
      'busy with the data of its copies',
    );
  },
);

test.each([
  ['as many threads as feed the GPU', { kernelsPerThread: 12 }, [4, 3]],
  ['whole submits', { kernelsPerThread: 12, kernelsPerSubmit: 2 }, [2, 6]],
  ['at most 16 threads', { threads: 2, kernelsPerThread: 32, kernel: spin(0.1) }, [16, 4]],
  ['threads that keep two submits', { kernelsPerThread: 8, kernel: spin(0.1) }, [4, 2]],
  ['no thread, where each kernel is waited for', { kernelsPerThread: 12, pacing: 'wait' }, null],
  ['no thread, where the kernels don’t divide', { kernelsPerThread: 17 }, null],
])('host work is shared among %s', (_, group, expected) => {
  const busy = run('h200-cuda', { hostWorkMs: 10, kernel: spin(3), ...group });
  const [trace] = busy.traces;
  const shared = fixOf(busy, trace)?.experiment.groups[0];
  expect(shared ? [shared.threads, shared.kernelsPerThread] : null).toEqual(expected);
  expect(describeFix(findingsOf(trace)[0], plainAdviceOf(reportOf(trace)))).toContain(
    'Make the host’s work shorter',
  );
});

test('host work on several threads holds only where each has a core', () => {
  const scopeOf = (group) => {
    const busy = run('h200-cuda', group);
    return describeScope(busy, busy.traces[0]);
  };
  expect(scopeOf({ threads: 8, hostWorkMs: 2 })).toMatch(/a core for each of the 8 threads\.$/);
  expect(scopeOf({ hostWorkMs: 2 })).not.toContain('core');
  expect(scopeOf({ threads: 8 })).not.toContain('core');
});

test('a loss of less than two steps of the clock may be rounding, and is no finding', () => {
  const bars = [
    [0, 1.05, 0.29],
    [1.05, 1.05, 0.29, { requestMs: 0.6, submitMs: 0.6 }],
  ];
  const on = (resolutionMs) => traceOf([bars], { clock: { ...EXACT_CLOCK, resolutionMs } });
  expect(findingsOf(on(1.05))).toEqual([]);
  expect(findingsOf(on(0.001)).map(({ cause }) => cause)).toEqual(['separate-contexts']);
});

test('work that arrives at its own pace has no fix, and flushing is not advised', () => {
  const calm = run('h200-cuda', { kernelsPerThread: 12, meanGapMs: 30, kernel: spin(1) });
  const [trace] = calm.traces;
  expect(fixOf(calm, trace)).toBeNull();
  expect(describeFix(findingsOf(trace)[0], plainAdviceOf(reportOf(trace)))).toContain(
    'The GPU was waiting for work',
  );
});

test('a wait for a permit is explained as one', () => {
  const guarded = lastOf(run('h200-cuda', { threads: 4 }, { topology: { kind: 'semaphore' } }));
  expect(describeMainReason(...guarded)).toBe('its thread waits for a permit');
  expect(describeWaits(...guarded)[0][1]).toBeCloseTo(60.5, 0);
});

test('a stream that other contexts hold up blames them, not a hardware queue', () => {
  expect(
    describeMainReason(...lastOf(run('h200-webgpu', { threads: 4, kernelsPerThread: 4 }))),
  ).toBe('another context has the GPU');
});

test('the waits of a kernel add up, however many turns the contexts take', () => {
  const sliced = lastOf(
    run('h200-cuda', { threads: 2, kernel: spin(2000) }, { topology: { kind: 'processes' } }),
  );
  const [, , { endMs, soloMs, steps }] = sliced;
  expect(steps.length).toBeLessThan(210);
  expect(describeWaits(...sliced).reduce((total, [, ms]) => total + ms, 0)).toBeCloseTo(
    endMs - soloMs,
    1,
  );
});

test('for any experiment, findings are worded whole, and a fix does the same work', () => {
  const group = fc.record({
    threads: fc.integer({ min: 1, max: 4 }),
    kernelsPerThread: fc.integer({ min: 1, max: 20 }),
    kernelsPerSubmit: fc.constantFrom(1, 1, 3),
    pacing: fc.constantFrom('wait', 'queue-ahead'),
    startDelayMs: fc.constantFrom(0, 30),
    meanGapMs: fc.constantFrom(0, 0, 5),
    submitDelayMs: fc.constantFrom(0, 0, 9),
    hostWorkMs: fc.constantFrom(0, 0, 4),
    transfers: fc.constantFrom('none', 'both'),
    stream: fc.constantFrom('normal', 'normal', 'null'),
    kernel: fc.constantFrom(spin(0.1), spin(4), spin(64), spin(2, { workgroups: 5000 })),
  });
  const topology = fc.constantFrom(
    ...['device-per-thread', 'semaphore', 'service', 'processes'].map((kind) => ({ kind })),
  );
  const profile = fc.constantFrom('h200-webgpu', 'h200-cuda', 'rx460');
  fc.assert(
    fc.property(
      fc.array(group, { minLength: 1, maxLength: 2 }),
      topology,
      profile,
      fc.boolean(),
      (groups, topology, profile, isMeasured) => {
        const modelled = run(profile, groups, { topology });
        const before = isMeasured ? asMeasured(modelled) : modelled;
        const [trace] = before.traces;
        const {
          metrics: { soloMs },
          time,
        } = reportOf(trace);
        for (const finding of findingsOf(trace)) {
          expect(describeFinding(finding, reportOf(trace))).not.toMatch(
            /NaN|undefined|unknown|\b0 kernels|-\d/,
          );
          expect(finding.costMs).toBeLessThanOrEqual(time.breakdown.totalMs + 1e-6);
        }
        const fix = fixOf(before, trace);
        if (fix)
          expect(
            reportOf(predict({ ...fix.experiment, before: null }).traces[0]).metrics.soloMs /
              soloMs,
          ).toBeCloseTo(1, 2);
      },
    ),
    { seed: 10, numRuns: 60 },
  );
});

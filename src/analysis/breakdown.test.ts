import { readFileSync } from 'node:fs';
import { range, sum } from 'd3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { predict } from '../backends/model/backend';
import { formatMs } from '../base/format';
import { outsideFolder } from '../formats/fixtures/outside';
import { readTogether } from '../formats/read-several';
import { QUESTIONS, questionNamed } from '../questions';
import { idleMsOf } from './breakdown';
import { adviceIn, causesIn, runIn } from './fixtures/findings';
import { anyProgram, profileOf, repeat, training } from './fixtures/profiles/recorder';
import { reportOf, reportWithin } from './report';
import { describeFinding } from './wording/findings';
import { breakdownTables, collectivesTable } from './wording/tables';

const traceOf = async (text) => (await runIn(text)).traces[0];
const reportOn = async (program) => reportOf(await traceOf(profileOf(program)));
const partsIn = (breakdown) => [
  breakdown.computeMs,
  breakdown.exposedCommunicationMs,
  breakdown.exposedCopyMs,
  idleMsOf(breakdown),
];
const near = (values, digits = 6) => values.map((value) => expect.closeTo(value, digits));

/** Activities as `[gpu, name, start, end]` in milliseconds, with no host calls. */
const fileOf = (activities) =>
  JSON.stringify({
    traceEvents: activities.map(([pid, name, startMs, endMs], tid) => ({
      ph: 'X',
      cat: name.startsWith('Mem') ? 'gpu_memcpy' : 'kernel',
      name,
      pid,
      tid,
      ts: 1e6 + 1000 * startMs,
      dur: 1000 * (endMs - startMs),
    })),
  });

const PART_OF = { gemm: 0, ncclKernel: 1, 'Memcpy PtoP': 1, 'Memcpy HtoD': 2, Memset: 2 };

test('each GPU’s parts are what counting every millisecond gives, for the whole and for any range', async () => {
  const [atMs, lengthMs] = [fc.nat(40), fc.integer({ min: 1, max: 12 })];
  const activity = fc
    .tuple(fc.nat(1), fc.constantFrom(...Object.keys(PART_OF)), atMs, lengthMs)
    .map(([gpu, name, start, length]) => [gpu, name, start, start + length]);
  await fc.assert(
    fc.asyncProperty(
      fc.array(activity, { maxLength: 25 }),
      atMs,
      lengthMs,
      async (drawn, startMs, length) => {
        const all = [[0, 'gemm', 0, 1], [1, 'gemm', 59, 60], ...drawn];
        const trace = await traceOf(fileOf(all));
        for (const scope of [null, { startMs, endMs: startMs + length }])
          for (const { adapter, breakdown } of reportWithin(trace, scope).time.gpus) {
            const counted = [0, 0, 0, 0];
            for (let ms = scope?.startMs ?? 0; ms < (scope?.endMs ?? 60); ms++) {
              const running = all.filter(
                ([gpu, , from, to]) => gpu === adapter && from <= ms && ms < to,
              );
              counted[Math.min(3, ...running.map(([, name]) => PART_OF[name]))]++;
            }
            expect([breakdown.totalMs, ...partsIn(breakdown)]).toEqual(
              near([sum(counted), ...counted]),
            );
          }
      },
    ),
    { seed: 19, numRuns: 150 },
  );
});

function expectToAddUp({ time, steps }) {
  for (const { breakdown } of [time, ...steps].flatMap((each) => [each, ...each.gpus])) {
    expect(sum(partsIn(breakdown))).toBeCloseTo(breakdown.totalMs, 6);
    expect(Math.min(...partsIn(breakdown))).toBeGreaterThanOrEqual(0);
  }
}

/** The rule for every screen: what a sentence quotes stands in the tables beside it. */
function expectToQuoteItsTables(report) {
  const cells = breakdownTables(report)
    .flatMap(({ rows }) => rows.flat())
    .join(' ');
  if (report.whole.origin.kind === 'imported')
    for (const [percent] of report.headline.matchAll(/(under |over )?\d+%/g))
      expect(cells).toContain(`(${percent})`);
  for (const finding of report.findings.filter(({ isOfCopies }) => !isOfCopies)) {
    const quoted = /(?:idle for|For) (\S+ \S+) of (\S+ [mµn]?s)/.exec(
      describeFinding(finding, report),
    );
    if (!quoted || finding.cause === 'straggler') continue;
    expect(cells).toContain(quoted[1]);
    expect(quoted[2]).toBe(formatMs(report.time.breakdown.totalMs));
  }
}

test('for any program, step and range, the parts add up and the sentences quote them', async () => {
  await fc.assert(
    fc.asyncProperty(
      anyProgram,
      anyProgram,
      fc.double({ min: -1, max: 20, noNaN: true }),
      async (first, second, startMs) => {
        const whole = await reportOn((gpu) => {
          for (const [step, program] of [first, second].entries())
            gpu.within(`ProfilerStep#${step}`, () => program(gpu));
        });
        const scopes = [...whole.steps.map(({ scope }) => scope), { startMs, endMs: startMs + 3 }];
        const parts = scopes.map((scope) => reportWithin(whole.whole, scope));
        for (const report of [whole, ...parts]) {
          expectToAddUp(report);
          expectToQuoteItsTables(report);
        }
        for (const [index, { breakdown }] of whole.steps.entries())
          expect(partsIn(parts[index].time.breakdown)).toEqual(near(partsIn(breakdown)));
      },
    ),
    { seed: 19, numRuns: 150 },
  );
});

test.each(QUESTIONS)(
  'the model and the recording of $name add up, and their findings quote them',
  async ({ experiment, recording }) => {
    const runs = [
      experiment.topology.kind !== 'cpu' && predict({ ...experiment, sweep: null }),
      recording && (await runIn(readFileSync(`public/recordings/${recording}`))),
    ];
    for (const trace of runs.flatMap((run) => run?.traces ?? [])) {
      expectToAddUp(reportOf(trace));
      expectToQuoteItsTables(reportOf(trace));
    }
  },
);

test('an experiment’s idle time has its causes, for each GPU', () => {
  // Two kernels of 20 ms, of which the second is submitted 25 ms late.
  const { experiment } = questionNamed('forgot-to-flush');
  const idleOn = (profile) =>
    reportOf(predict({ ...experiment, gpu: { profile, settings: {} } }).traces[0]).time.gpus.map(
      ({ breakdown }) => breakdown.idle.map(({ cause, ms }) => `${cause} ${formatMs(ms)}`),
    );
  expect(idleOn('h200-webgpu')).toEqual([['host-late 5 ms', 'in-transit 1.52 ms']]);
  expect(idleOn('two-cards')).toEqual([
    ['finished 25 ms', 'in-transit 14 µs'],
    ['host-late 25 ms', 'in-transit 14 µs'],
  ]);
});

test.each([
  ['launch-bound', () => {}],
  ['host-late', (gpu) => gpu.work(2000)],
  ['host-sync', (gpu) => gpu.item(20)],
  ['allocation', (gpu) => gpu.free()],
  ['pageable-copy', (gpu) => gpu.upload(20, 100_000, 'pageable')],
])('idle time between kernels is put down to %s', async (cause, between) => {
  const report = await reportOn((gpu) =>
    repeat(20, () => {
      gpu.launch(20, cause === 'launch-bound' ? 4 : 40);
      between(gpu);
    }),
  );
  expect(report.time.breakdown.idle[0].cause).toBe(cause);
});

test('a slow launch is a first use only where its kernel is new', async () => {
  const idleCausesOf = async (name) => {
    const report = await reportOn((gpu) => {
      gpu.launch(20, 100);
      gpu.slowLaunch(20, 5000, { name });
    });
    return causesIn(report);
  };
  expect([await idleCausesOf('new'), await idleCausesOf('simulate')]).toEqual([
    ['first-use'],
    ['host-late'],
  ]);
});

test('without host calls, idle time has no cause', async () => {
  const { time } = reportOf(
    await traceOf(
      fileOf([
        [0, 'gemm', 0, 1],
        [0, 'gemm', 9, 10],
      ]),
    ),
  );
  expect(time.breakdown.idle).toEqual([{ cause: 'unknown', ms: 8 }]);
});

test('without launch times, a finding doesn’t say for how long kernels waited', async () => {
  const rows = range(10).map((job) => `${102_000 * job},100000,4,1,1,256,1,1,H200 (0),7,solve`);
  const header = 'Start (ns),Duration (ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Device,Strm,Name';
  const { findings, report } = await adviceIn([header, ...rows].join('\n'));
  expect(describeFinding(findings[0], report)).toContain('before them: 10 kernels stood in line.');
});

test('a step keeps the host’s time at its edges, the first step too', async () => {
  const { steps, whole } = await reportOn(training({ loadUs: 48_000, steps: 2 }));
  expect(steps.map(({ breakdown }) => idleMsOf(breakdown, 'host-late'))).toEqual(
    near([48, 52.8], 0),
  );
  const first = reportWithin(whole, steps[0].scope);
  expect(first.headline).toBe(
    'In ProfilerStep#0, the GPU computed for 33% of the time. It stood idle for 67%.',
  );
  expect(describeFinding(first.findings[0], first)).toContain('enumerate(DataLoader)');
});

test('in a step, the kernels of the step before are work and no idle time', async () => {
  const { steps } = await reportOn((gpu) =>
    repeat(2, (step) =>
      gpu.within(`ProfilerStep#${step}`, () => {
        gpu.launch(20, 10_000);
        gpu.work(4000);
      }),
    ),
  );
  expect(partsIn(steps[1].breakdown)).toEqual(near([steps[1].breakdown.totalMs, 0, 0, 0]));
});

test('each rank has its own steps and its own length, as it has alone', async () => {
  const texts = [5000, 30_000].map((loadUs) => profileOf(training({ loadUs, steps: 2 })));
  const [trace] = (
    await readTogether(texts.map((text, rank) => ({ name: `${rank}`, file: new Blob([text]) })))
  ).traces;
  const partsOfGpu = (report, gpu) =>
    [report.time, ...report.steps].flatMap(({ gpus }) => partsIn(gpus[gpu].breakdown));
  for (const [rank, text] of texts.entries())
    expect(partsOfGpu(reportOf(trace), rank)).toEqual(
      near(partsOfGpu(reportOf(await traceOf(text)), 0)),
    );
});

test('communication that no compute hides is a finding, and a late rank is named', async () => {
  const rank = (gpu, computeMs) =>
    [0, 20].flatMap((atMs) => [
      [gpu, 'gemm', atMs, atMs + computeMs],
      [gpu, 'ncclKernel', atMs + computeMs, atMs + 20],
    ]);
  const reportFor = async (slowMs) =>
    reportOf(await traceOf(fileOf([...rank(0, 10), ...rank(1, slowMs)])));
  expect(causesIn(await reportFor(10))).toEqual(['communication']);
  const report = await reportFor(18);
  expect(report.headline).toBe(
    'The 2 GPUs computed for 70% of the time on average. They communicated without computing for 30%.',
  );
  expect(report.findings.map(({ cause, costMs }) => [cause, costMs])).toEqual([
    ['straggler', 8],
    ['communication', 12],
  ]);
  expect(describeFinding(report.findings[0], report)).toContain(
    'GPU 1 came last to 2 of 2 exchanges.',
  );
});

test('collectives are matched where one rank’s recording has one more', async () => {
  const rank = (gpu, computeMs, startsMs) =>
    startsMs.flatMap((atMs) => [
      [gpu, 'gemm', atMs, atMs + computeMs],
      [gpu, 'ncclKernel', atMs + computeMs, atMs + 20],
    ]);
  const report = reportOf(
    await traceOf(fileOf([...rank(0, 18, [0, 20, 40, 60]), ...rank(1, 8, [20, 40, 60])])),
  );
  expect(describeFinding(report.findings[0], report)).toContain(
    'GPU 0 came last to 3 of 3 exchanges.',
  );
});

test('each kind of collective has its hidden and its exposed time', async () => {
  const report = reportOf(
    await traceOf(
      fileOf([
        [0, 'gemm', 0, 10],
        [0, 'ncclDevKernel_AllGather_RING_LL', 6, 13],
        [0, 'ncclDevKernel_AllReduce_Sum_f32', 13, 30],
        [0, 'gemm', 28, 40],
      ]),
    ),
  );
  expect(collectivesTable(report).rows.slice(1)).toEqual([
    ['The whole trace', 'all-reduce', '2 ms', '15 ms'],
    ['The whole trace', 'all-gather', '4 ms', '3 ms'],
  ]);
  expect(describeFinding(report.findings[0], report)).toContain(
    'all-reduce operations, with 15 ms exposed and 2 ms hidden',
  );
});

test('the costliest kernels are added up by name, and alike names stay apart', async () => {
  const [add, mul] = ['Add', 'Mul'].map(
    (functor) => `void at::native::elementwise<4, at::native::${functor}<float> >(int)`,
  );
  const { costliest } = reportOf(
    await traceOf(
      fileOf([
        [0, add, 0, 1],
        [0, mul, 1, 3],
        [0, add, 3, 6],
        [0, 'void ns::gemm<8>(int)', 6, 16],
      ]),
    ),
  );
  expect(
    costliest.map(({ shortName, count, totalMs, share }) => [shortName, count, totalMs, share]),
  ).toEqual([
    ['gemm', 1, 10, 0.625],
    ['elementwise<4, Add<float> >(int)', 2, 4, 0.25],
    ['elementwise<4, Mul<float> >(int)', 1, 2, 0.125],
  ]);
});

const workloads = outsideFolder('workloads');
const workload = async (name) => reportOf((await workloads.read(`${name}.json.gz`)).run.traces[0]);
for (const [name, expectMore] of Object.entries({
  'training-control': (report) => expect(causesIn(report)).toEqual(['communication']),
  'resnet-four-workers': (report) => expect(causesIn(report)).not.toContain('host-late'),
  'recommender-rank1': (report) => expect(causesIn(report)[0]).toBe('communication'),
  'recommender-rank0': ({ headline }) =>
    expect(headline).toMatch(/^The GPU computed for 17% of the time\./),
  'data-parallel': (report) =>
    expect(describeFinding(report.findings[1], report)).toContain('unflatten_dense_tensors'),
  'resnet-no-workers': (report) =>
    expect(describeFinding(report.findings[0], report)).toContain('DataLoader'),
  'sglang-decode': (report) =>
    expect(describeFinding(report.findings[0], report)).toMatch(
      /hipMemcpyWithStream.* took 463 ms/,
    ),
  'vllm-decode': (report) => expect(causesIn(report)).toEqual([]),
  'training-test': ({ steps }) => {
    for (const { breakdown } of steps)
      expect(idleMsOf(breakdown) / breakdown.totalMs).toBeCloseTo(0.037, 1);
  },
}))
  workloads.test(`${name} has its true breakdown`, async () => {
    const expected = JSON.parse(readFileSync(workloads.path('expected.json'), 'utf8'))[
      `${name}.json.gz`
    ];
    const report = await workload(name);
    const [{ breakdown, communicationMs }] = report.time.gpus;
    expect([breakdown.computeMs, communicationMs, breakdown.exposedCommunicationMs]).toEqual(
      near([expected.computeMs, expected.communicationMs, expected.exposedCommunicationMs], 1),
    );
    expectToAddUp(report);
    expectToQuoteItsTables(report);
    expectMore(report);
  });

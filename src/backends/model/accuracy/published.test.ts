import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { greatest, range } from 'd3';
import { expect, test } from 'vitest';
import spinSource from '../../../../shaders/spin.wgsl?raw';
import { expectedErrorOf } from '../../../analysis/wording/expected-error';
import { readLabFile } from '../../../formats/read-file';
import { KERNELS } from '../../../kernels';
import { predict } from '../backend';
import { profileFrom } from '../fit/solve';
import { model, spin } from '../fixtures/models';
import { accuracyOf, settingsOf } from '../profiles';
import { checkedOn, comparisonOf, isLong, outcomeOf, tally } from './comparison';
import { randomExperiment } from './random-experiments';

/** A sweep counts once, with its worst point. */
async function compareRecording(path, profile) {
  const { run } = await readLabFile(new Blob([readFileSync(path)]), path);
  const { traces } = predict({ ...run.experiment, gpu: { profile, settings: {} } });
  const points = run.traces.map((measured) =>
    comparisonOf(
      outcomeOf(measured),
      outcomeOf(traces.find(({ point }) => String(point) === String(measured.point))),
    ),
  );
  return greatest(
    points,
    ({ error, measured, predicted }) => Math.abs(error) + (measured.verdict !== predicted.verdict),
  );
}

test.each([
  ['cuda', 59, 59],
  ['opencl', 62, 61],
  ['webgpu', 51, 54],
])(
  'the H200’s profile for %s is what the fit makes of its measurements, and does as well as the docs say',
  async (api, close, closeWithSoloTimes) => {
    const packed = readFileSync(`src/backends/model/accuracy/fixtures/${api}.json.gz`);
    const { measurements, unseen } = JSON.parse(gunzipSync(packed));
    const { gpu, comparisons, withSoloTimes } = checkedOn(
      unseen.filter(isLong),
      profileFrom(measurements),
    );
    await expect(`${JSON.stringify(gpu, null, 2)}\n`).toMatchFileSnapshot(`../h200/${api}.json`);
    expect(
      [comparisons, withSoloTimes].map((all) => all.filter(({ isClose }) => isClose).length),
    ).toEqual([close, closeWithSoloTimes]);
  },
  120_000,
);

test.each([
  ['h200-cuda', 'public/recordings/h200-cuda', { runs: 13, right: 10 }],
  ['h200-opencl', 'public/recordings/h200-opencl', { runs: 11, right: 10 }],
  ['h200-webgpu', 'public/recordings/h200', { runs: 17, right: 8 }],
])('%s does as well on the questions in %s as the docs say', async (profile, folder, figures) => {
  const comparisons = await Promise.all(
    readdirSync(folder).map((name) => compareRecording(`${folder}/${name}`, profile)),
  );
  expect(tally(comparisons.filter(({ measured }) => measured.totalMs >= 1))).toMatchObject(figures);
});

const errorOf = (profile, ms, settings) =>
  expectedErrorOf(model(profile, { groups: [{ kernel: spin(ms) }] }, settings).trace);

test('a prediction carries its profile’s error as a range, where one was measured', () => {
  const { runs, right, nineInTenPercent, ratios, busyDoubt } = accuracyOf({
    profile: 'h200-cuda',
    settings: {},
  });
  expect(errorOf('h200-cuda', 20)).toMatchObject({
    runs,
    right,
    percent: nineInTenPercent,
    totalMs: ratios.map((ratio) => expect.closeTo(20.1 * ratio ** busyDoubt, 0)),
  });
  expect(errorOf('h200-cuda', 0.1).text).toContain('less than 1 ms');
  expect(errorOf('h200-cuda', 20, { units: 2 }).text).toContain('has not been checked');
  expect(errorOf('rx460', 20)).toMatchObject({ percent: null, totalMs: null });
});

test('a run that is mostly the host’s time has a wider range than one of long kernels', () => {
  const widthOf = (group) => {
    const [low, high] = expectedErrorOf(model('h200-cuda', { groups: [group] }).trace).totalMs;
    return Math.log(high / low);
  };
  const tiny = { kind: 'spin', work: { kind: 'fixed', amount: 1 } };
  expect(widthOf({ kernelsPerThread: 100, pacing: 'wait', kernel: tiny })).toBeGreaterThan(
    3 * widthOf({ kernel: spin(20) }),
  );
});

test.each([
  ['MPS', { topology: { kind: 'processes', mps: true }, groups: [{ threads: 2 }] }],
  ['a user’s WGSL', { groups: [{ kernel: { kind: 'custom', source: spinSource } }] }],
])('a prediction of %s has no range, as no check was like it', (_, experiment) => {
  expect(expectedErrorOf(model('h200-cuda', experiment).trace).totalMs).toBeNull();
});

// In two of OpenCL's three repetitions both bars started at once, which hid the first turn.
test.each(['h200-cuda', 'h200-opencl'])('%s has the card’s time slice and switch', (profile) => {
  expect(settingsOf({ profile, settings: {} })).toMatchObject({
    timeSliceMs: expect.closeTo(2.1, 1),
    switchMs: expect.closeTo(0.15, 1),
  });
});

test.each([
  [12, [0.5, 1.6]],
  [38, [0.5, 4.2]],
  [39, [0.6, 4.2]],
])('the range of %i checks leaves out only what nine in ten can spare', (runs, ratios) => {
  const comparisons = range(runs).map((each) =>
    comparisonOf({ totalMs: 5 + each }, { totalMs: 10, busyMs: 0 }),
  );
  expect(tally(comparisons).ratios).toEqual(ratios.map((ratio) => expect.closeTo(ratio, 1)));
});

test('a seed gives the same experiment each time, and the seeds give every kind', () => {
  const all = range(80).map((seed) => randomExperiment(seed));
  expect(all).toEqual(range(80).map((seed) => randomExperiment(seed)));
  const kinds = (of) => [...new Set(all.flatMap(({ groups }) => groups.map(of)))].sort();
  expect(kinds(({ kernel }) => kernel.kind)).toEqual(
    Object.keys(KERNELS)
      .filter((kind) => kind !== 'custom')
      .sort(),
  );
  expect(kinds(({ transfers }) => transfers)).toEqual(['both', 'download', 'none']);
  expect(kinds(({ copyMode }) => copyMode)).toEqual(['async', 'blocking', 'copy-streams']);
  expect(new Set(all.map(({ topology }) => topology.kind)).size).toBe(4);
});

test('a random experiment keeps to a small device’s workgroups and speed', () => {
  const speed = { iterationsPerMs: 3000, parallelThreads: 64, workgroupSize: 128 };
  const gpu = { profile: 'tx2', settings: { units: 2, unitLanes: 32, iterationNs: 333 } };
  for (const seed of range(40)) {
    const experiment = randomExperiment(seed, speed);
    expect(
      Math.max(...experiment.groups.map(({ kernel }) => kernel.workgroupSize)),
    ).toBeLessThanOrEqual(128);
    expect(outcomeOf(predict({ ...experiment, gpu }).traces[0]).totalMs).toBeLessThan(2000);
  }
});

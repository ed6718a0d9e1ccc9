// Fits the model on each API that this machine has, and holds it against random experiments. docs/model.md has the method.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import {
  compareWithModel,
  comparisonOf,
  fitWith,
  isLong,
  likelyRangeOf,
  outcomeOf,
  profileFrom,
  randomExperiment,
  tally,
  withMeasurer,
} from '../../dist/cli/internals.js';
import { ms } from './driver.js';

const {
  MODEL_RUNS: folder,
  MODEL_APIS = 'cuda,opencl,webgpu',
  MODEL_SEED = 4001,
  MODEL_SECONDS = 60,
} = process.env;
const MOST_RUNS = 100;
const MOST_FIT_MS = 30_000;

async function sampleOf(measurer, experiment) {
  const run = await measurer.measure(experiment).catch(() => null);
  return run?.ending === 'complete' ? { experiment, trace: run.traces[0] } : null;
}

/** Fits, and then measures each unseen experiment twice. */
async function measure(measurer) {
  const startMs = performance.now();
  const { measurements, speed, gpu } = await fitWith(measurer);
  const fitMs = performance.now() - startMs;
  const unseen = [];
  const endMs = performance.now() + 1000 * MODEL_SECONDS;
  for (let done = 0; done < MOST_RUNS && performance.now() < endMs; done++) {
    const experiment = randomExperiment(Number(MODEL_SEED) + done, speed);
    const [first, second] = [
      await sampleOf(measurer, experiment),
      await sampleOf(measurer, experiment),
    ];
    if (first && second) unseen.push({ ...first, again: outcomeOf(second.trace) });
  }
  return { measurements, unseen, fitMs, ownCheck: gpu.checked.accuracy };
}

/** Measured blocks and tickets would be nine tenths of the file. */
const withoutBulk = (key, value) =>
  key === 'placement' ? undefined : key === 'tickets' ? [] : value;

async function measuredOn(api) {
  const path = folder && join(folder, `${api}.json.gz`);
  if (path && existsSync(path)) return JSON.parse(gunzipSync(readFileSync(path)));
  const measured = await withMeasurer(api, undefined, measure);
  if (path) writeFileSync(path, gzipSync(JSON.stringify(measured, withoutBulk)));
  return measured;
}

function figureOf(comparisons) {
  if (comparisons.length === 0) return { figure: 'there was no such run' };
  const { runs, right, medianPercent, nineInTenPercent } = tally(comparisons);
  const close = comparisons.filter(({ isClose }) => isClose).length;
  return {
    figure: `${close} of ${runs} within 10% (${right} with the same verdict too); median error ${medianPercent}%, nine in ten within ${nineInTenPercent}%`,
    isMet: close >= 0.9 * runs,
  };
}

function reportOn(api, { measurements, unseen, fitMs, ownCheck }, report) {
  const gpu = profileFrom(measurements);
  const long = unseen.filter(isLong);
  if (long.length === 0) throw new Error('no run of 1 ms or more was completed');
  const isHardware = !measurements.contexts.trace.adapters[0].software;
  const held = (what, target, { figure, isMet }) =>
    report({ what: `${api}, ${what}`, figure, ...(isHardware && target && { target, isMet }) });

  held(`the fit of ${gpu.name}`, '30 s', { figure: ms(fitMs), isMet: fitMs <= MOST_FIT_MS });
  const comparisons = long.map((sample) => compareWithModel(sample, gpu));
  held('its fit', 'nine in ten', figureOf(comparisons));
  held(
    'its fit, where kernels run for three quarters of the time or more',
    null,
    figureOf(comparisons.filter(({ predicted }) => predicted.busyMs >= 0.75 * predicted.totalMs)),
  );
  held(
    'its fit, with solo times',
    null,
    figureOf(long.map((sample) => compareWithModel(sample, gpu, true))),
  );
  held(
    'a second measurement',
    null,
    figureOf(long.map(({ trace, again }) => comparisonOf(outcomeOf(trace), again))),
  );
  const within = comparisons.filter(({ measured, predicted }) => {
    const [low, high] = likelyRangeOf(predicted, ownCheck);
    return measured.totalMs >= low && measured.totalMs <= high;
  });
  held('within the range that the fit gave', null, {
    figure: `${within.length} of ${long.length}`,
  });
  const worst = comparisons
    .map((each, index) => ({ ...each, title: long[index].experiment.title }))
    .sort((a, b) => Math.abs(b.error) - Math.abs(a.error));
  for (const { title, error, measured, predicted } of worst.slice(0, 3))
    report({
      what: `${api}, ${title}`,
      figure: `${Math.round(100 * error)}%, ${predicted.verdict}`,
      baseline: `${ms(measured.totalMs)}, ${measured.verdict}`,
    });
}

export async function model({ report }) {
  if (folder) mkdirSync(folder, { recursive: true });
  for (const api of MODEL_APIS.split(',')) {
    try {
      reportOn(api, await measuredOn(api), report);
    } catch ({ message }) {
      report({ what: api, figure: `not compared: ${message}` });
    }
  }
}

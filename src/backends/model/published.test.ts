import { describe, expect, test } from 'vitest';
import h200 from '../../analysis/fixtures/h200-vulkan.json';
import { describeMainReason } from '../../analysis/wording/reasons';
import { outsideFolder } from '../../formats/fixtures/outside';
import { questionNamed } from '../../questions';
import { model, scheduleOf, spin } from './fixtures/models';

describe('Amert et al., on the TX2', () => {
  const configs = outsideFolder('scheduler-configs');
  const onTx2 = async (file) => model('tx2', (await configs.read(file)).experiment);
  const secondsOf = async (file) => scheduleOf(await onTx2(file), 1000);

  configs.test('figure 3: blocks, shared memory and copies', async () => {
    const result = await onTx2('rtss_2017_fig3_bigexperiment.json');
    expect(scheduleOf(result, 1000)).toMatchObject({
      K1: [0, 2],
      K4: [1, 2],
      K2: [2, 3],
      K5: [2, 3],
      K6: [2.8, 3.8],
    });
    const { kernels, copies } = result.repetition;
    const named = (name) => [...kernels, ...copies].find(({ label }) => label === name);
    expect(named('K3’s copy in').startMs).toBeGreaterThanOrEqual(named('K2’s copy out').endMs);
    expect(named('K3').startMs).toBe(named('K3’s copy in').endMs);
    expect(describeMainReason(result.trace, result.repetition, named('K4'))).toBe(
      'behind K1 in the execution queue',
    );
    expect(describeMainReason(result.trace, result.repetition, named('K5'))).toBe(
      'no compute unit has 32 KiB of shared memory free',
    );
  });

  configs.test('figure 5: the NULL stream', async () => {
    expect(Object.values(await secondsOf('rtss_2017_fig5_null_stream.json'))).toEqual([
      [0, 2],
      [2, 3],
      [3, 4],
      [4, 5],
      [5, 6],
      [6, 7],
    ]);
  });

  configs.test('figure 6: priorities starve', async () => {
    expect(await secondsOf('rtss_2017_fig6_stream_priority_starve.json')).toEqual({
      'K1 (low priority)': [0, 5],
      'K2 (high priority)': [0.5, 2.5],
      'K3 (high priority)': [2.5, 4.5],
    });
  });

  configs.test('no kernel cuts ahead', async () => {
    expect((await secondsOf('scenario_2.json'))['Released 3rd, could cut ahead'][0]).toBe(1);
  });

  configs.test('a benchmark that states no duration is named', async () => {
    await expect(configs.read('multiprocess_competition.json')).rejects.toThrow(
      'counter_spin.so is unsupported',
    );
  });
});

describe('Bakita and Anderson', () => {
  test('a ninth stream stalls until another is fully dispatched', () => {
    const { trace, repetition } = model('h200-cuda', {
      // As in the paper, the ninth is launched after all kernels of the other eight.
      groups: [8, 1].map((threads, late) => ({
        threads,
        startDelayMs: late,
        kernelsPerThread: 2,
        kernelsPerSubmit: 2,
        kernel: spin(10),
      })),
    });
    const ninth = repetition.kernels.find(({ thread }) => thread === 8);
    expect(ninth.startMs - repetition.kernels[0].startMs).toBeCloseTo(10, 1);
    expect(describeMainReason(trace, repetition, ninth)).toBe('all 8 hardware queues are taken');
    expect(repetition.kernels.filter(({ startMs }) => startMs < 2)).toHaveLength(8);
  });

  test('separate contexts take turns on the whole GPU', () => {
    const { verdict, metrics } = model(
      'h200-cuda',
      { groups: [{ threads: 2, kernel: spin(20) }] },
      { contexts: 'per-thread' },
    );
    expect(verdict.kind).toBe('took-turns');
    expect(metrics.makespanMs).toBeGreaterThan(40);
  });
});

describe('NVIDIA’s samples', () => {
  const makespanOf = (...given) => Math.round(model(...given).metrics.makespanMs);

  test('concurrentKernels', () => {
    expect(makespanOf('h200-cuda', { groups: [{ kernelsPerThread: 8, kernel: spin(10) }] })).toBe(
      80,
    );
    expect(makespanOf('h200-cuda', { groups: [{ threads: 8, kernel: spin(10) }] })).toBe(10);
  });

  test('simpleHyperQ', () => {
    const pairs = {
      groups: [{ threads: 32, kernelsPerThread: 2, kernelsPerSubmit: 2, kernel: spin(10) }],
    };
    expect(makespanOf('single-queue', pairs)).toBe(330);
    expect(makespanOf('single-queue', pairs, { queueRelease: 'finished' })).toBe(640);
    expect(makespanOf('single-queue', pairs, { hardwareQueues: 32 })).toBe(20);
  });

  test.each([
    ['one stream', 1, 1, 3 + 4 + 2],
    ['one copy engine', 4, 1, 3 + 2],
    ['two copy engines', 4, 2, 4],
  ])('simpleMultiCopy with %s', (_, streams, copyEngines, perJobMs) => {
    const job = {
      label: 'job',
      blocks: 4,
      blockThreads: 1024,
      blockMs: 4,
      copyInBytes: 3e7,
      copyOutBytes: 2e7,
    };
    const thread = { label: 'stream', maxIterations: 400 / streams, kernels: [job] };
    const script = { threads: Array(streams).fill(thread) };
    expect(makespanOf('tx2', { script }, { copyEngines }) / 400).toBeCloseTo(perJobMs, 1);
  });
});

describe('the H200', () => {
  test.each([1, 2, 4, 8])('%i native streams of 20 ms take 20.2 ms or less', (threads) => {
    const { totalMs } = model('h200-cuda', { groups: [{ threads, kernel: spin(20) }] }).metrics;
    expect(totalMs).toBeGreaterThanOrEqual(20);
    expect(totalMs).toBeLessThanOrEqual(20.2);
  });

  function errorOn(name) {
    const passes = h200.runs[name];
    const firstMs = Math.min(...passes.map(({ submitMs }) => submitMs));
    const groups = [...new Set(passes.map(({ iterations }) => iterations))].map((amount) => {
      const own = passes.filter(({ iterations }) => iterations === amount);
      const [first, second] = own.filter(({ thread }) => thread === own[0].thread);
      const threads = new Set(own.map(({ thread }) => thread)).size;
      return {
        threads,
        kernelsPerThread: own.length / threads,
        pacing: second?.submitMs >= first.doneMs ? 'wait' : 'queue-ahead',
        startDelayMs: Math.min(...own.map(({ submitMs }) => submitMs)) - firstMs,
        // The recordings have a spin loop of their own, so only its time alone carries over.
        kernel: spin(first.soloMs, { workgroups: first.workgroups }),
      };
    });
    const measuredMs = Math.max(...passes.map(({ doneMs }) => doneMs)) - firstMs;
    return model('h200-webgpu', { groups }).metrics.totalMs / measuredMs - 1;
  }

  test.each(Object.keys(h200.runs))('the recording %s is predicted within 10%%', (name) =>
    expect(Math.abs(errorOn(name))).toBeLessThan(0.1),
  );

  test('four devices overlap 2.5 times over and gain nothing', () => {
    const { verdict, metrics } = model('h200-webgpu', questionNamed('many-queues').experiment);
    expect(verdict.kind).toBe('took-turns');
    expect(metrics.apparentOverlap).toBeCloseTo(2.5, 1);
  });
});

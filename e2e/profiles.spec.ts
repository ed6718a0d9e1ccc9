import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { findDevices, likelyRangeOf } from '../dist/cli/internals.js';
import { cli, expect, test } from './lab';

const LISTING = 'src/backends/model/described/fixtures/clinfo.txt';
const modelOn = (gpu, ...more) =>
  JSON.parse(cli('model', '--preset', 'many-queues', '--gpu', gpu, '--json', ...more).stdout);

test('a fit on OpenCL is saved, and the model takes it as a native GPU, with its error', () => {
  const out = test.info().outputPath('gpu.json');
  const { stdout, stderr } = cli('fit', '--backend', 'opencl', '--out', out, '--json');
  const { gpu, checks } = JSON.parse(stdout);
  expect(stderr).toMatch(/^ {2}0% {2}Timing kernels alone\n.*Checking the fit/s);
  expect(gpu.settings).toMatchObject({
    api: 'opencl',
    copyGbPerSecond: expect.any(Number),
    memoryGbPerSecond: expect.any(Number),
  });
  expect(checks.length).toBeGreaterThanOrEqual(12);
  const { adapters, holdsFor, expectedError, totalMs, busyMs } = modelOn(out);
  expect([adapters[0].name, expectedError.runs]).toEqual([`${gpu.name}, fitted`, checks.length]);
  expect(holdsFor).toContain('OpenCL queues');
  expect(expectedError.totalMs).toEqual(
    likelyRangeOf({ totalMs, busyMs }, gpu.checked.accuracy).map((ms) => expect.closeTo(ms)),
  );
  expect(cli('profile', out).stdout).toMatch(/\n\nOn \d+ random experiments/);
  expect(cli('profile', out).stdout).not.toContain('has not seen');
  expect(modelOn(out, '--solo').expectedError.text).toContain('time alone was measured');
  expect(modelOn(out, '--set', 'units=77').expectedError.totalMs).toBeNull();
});

test('solo times are measured only on the card that a profile is of', async () => {
  const { devices } = await findDevices('opencl');
  const pocl = devices.find(({ driver }) => driver.startsWith('Portable'));
  for (const [gpu, cause] of [
    ['tx2', 'needs a profile that was fitted'],
    ['h200-opencl', 'The profile is of NVIDIA H200, and --solo would measure on'],
  ])
    expect(
      cli('model', '--preset', 'hog', '--gpu', gpu, '--solo', '--device', String(pocl.index)),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
});

test('Ctrl+C ends a fit, and saves nothing', async () => {
  const out = test.info().outputPath('gpu.json');
  const fit = spawn(process.execPath, [
    'dist/cli/main.js',
    'fit',
    '--backend',
    'opencl',
    '--out',
    out,
  ]);
  await once(fit.stderr, 'data');
  fit.kill('SIGINT');
  expect([(await once(fit, 'exit'))[0], existsSync(out)]).toEqual([130, false]);
});

test('a listing of several cards asks for one, and then gives its profile', () => {
  expect(cli('model', '--preset', 'many-queues', '--gpu', LISTING)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('0 for Radeon RX 580 Series, 1 for NVIDIA GeForce GTX 1650'),
  });
  const out = test.info().outputPath('gpu.json');
  expect(cli('profile', LISTING, '--device', '1', '--out', out).stdout).toMatch(/units +14/);
  expect(modelOn(out).adapters[0].name).toBe('NVIDIA GeForce GTX 1650, as described');
});

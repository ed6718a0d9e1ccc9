import { readFileSync } from 'node:fs';
import { expect, LabPage, test, timed } from './lab';

test('without WebGPU the model explains a wait, and follows its parameters', async ({
  page,
  site,
}) => {
  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(site);
  const lab = new LabPage(page);
  await lab.button('Change the settings').click();
  await lab.select('Question').selectOption('hardware-queues');
  await expect(lab.verdict).toContainText('Modelled on Radeon RX 460');
  for (let step = 0; step < 3; step++) await page.locator('.timeline-lanes').press('ArrowRight');
  await expect(page.getByRole('list', { name: 'Why it waited' })).toHaveText(
    'Waited 800 ms: behind Thread 1 #1 in hardware queue 0',
  );

  await lab.button('Explain hardware queues').click();
  await expect(page.locator('.explanation')).toContainText('Assumed: the count is unpublished');
  await lab.type('Hardware queues', 4);
  await expect(lab.verdict).toContainText('4 kernels ran at a time');
  await page.reload();
  await expect(lab.verdict).toContainText('Radeon RX 460, adjusted');

  await lab.type('Host threads', 1024);
  await expect(lab.verdict).toContainText(
    'too few hardware queues for 1,024 queues, so 4 kernels ran at a time',
  );
  await page.locator('.timeline-labels > div').last().scrollIntoViewIfNeeded();
  await expect(page.locator('.timeline-lanes canvas')).toBeInViewport({ ratio: 0.99 });
});

test('a dropped config keeps its labels, and the playhead steps through its queues', async ({
  lab,
  page,
}) => {
  const benchmark = (label, release_time) => ({
    filename: './bin/timer_spin.so',
    label,
    release_time,
    thread_count: 1024,
    block_count: 4,
    additional_info: 1e9,
  });
  const text = JSON.stringify({
    name: 'Mine',
    max_iterations: 1,
    benchmarks: [benchmark('First', 0), benchmark('Second', 0.5)],
  });
  const dataTransfer = await page.evaluateHandle((contents) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([contents], 'config.json'));
    return transfer;
  }, text);
  await page.locator('main').dispatchEvent('drop', { dataTransfer });
  await expect(lab.verdict).toContainText('Modelled on Jetson TX2');
  await lab.button('Scheduler').click();
  const queues = page.getByRole('region', { name: 'Queues at the playhead' });
  await expect(queues).toHaveText(
    /Running\s*First\s*Execution queue\s*Second no compute unit has room for 1,024 more threads/,
  );
  await expect(page.locator('.slabs rect')).toHaveCount(4);
  await lab.button('Next event').click();
  await expect(queues).toHaveText(/^Running\s*Second\s*$/);
  await lab.slider('Playhead').press('End');
  await expect(queues).toHaveText('Every queue is empty.');
});

test('the model stands beside a measurement, with the difference stated', async ({ lab, page }) => {
  await lab.button('Both').click();
  await expect(lab.verdict).toContainText(
    /A model, not a measurement.*Likely 18\.2 ms to 23\.6 ms in all/,
  );
  await lab.run();
  await expect(lab.verdict).toContainText(
    /Measured on.*The model of H200, CUDA predicts 20\.1 ms in all \(likely 18\.2 ms to 23\.6 ms\), against [\d.]+ ms measured/,
  );
  await expect(page.locator('.lane-title')).toHaveText([/^Measured/, /^Modelled/]);
  await lab.select('Modelled GPU').selectOption('h200-webgpu');
  await expect(lab.verdict).toContainText(/H200, WebGPU predicts 82\.6 ms/);
  const sources = (await lab.saveText('table'))
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(',')[0]);
  // A run adds repetitions while its verdict is in doubt.
  const [{ repetitions }] = (await lab.save('run')).traces;
  expect(repetitions.length).toBeGreaterThanOrEqual(5);
  expect(sources).toEqual([
    ...Array(4 * repetitions.length).fill('measured'),
    ...Array(4).fill('model'),
  ]);
});

test('a fit to this GPU reports its error on other experiments, and is kept as this GPU’s', async ({
  lab,
  page,
}) => {
  await lab.button('Model').click();
  await lab.button('Fit to my GPU').click();
  await expect(page.getByText('Timing kernels alone').first()).toBeVisible();
  await lab.button('Stop').click();
  await expect(lab.button('Fit to my GPU')).toBeEnabled();
  await expect(lab.alert).toHaveCount(0);
  await expect(lab.verdict).toContainText('Modelled on H200, CUDA');

  await lab.button('Fit to my GPU').click();
  const report = page.locator('.fit-report');
  await expect(report).toContainText(/^On \d+ random experiments/, { timeout: 100_000 });
  const count = Number(/\d+/.exec(await report.textContent())[0]);
  const rows = report.locator('tbody tr');
  await expect(rows).toHaveText(Array(count).fill(/s(within 1%|\d+% (longer|shorter))$/));
  await page.reload();
  const chosen = lab.select('Modelled GPU').locator('option:checked');
  const expectMyFit = async () => {
    await expect(lab.verdict).toContainText(/Modelled on .*, fitted.*Likely .* in all/);
    await expect(chosen).toHaveText('My GPU, fitted');
    await expect(rows).toHaveCount(count);
  };
  await expectMyFit();
  await lab.select('Question').selectOption('hog');
  await lab.button('Both').click();
  await expectMyFit();
  await lab.run();
  await expect(lab.verdict).toContainText('Given each kernel’s measured time alone, the model of');

  await lab.load({
    engine: 'model',
    gpu: { profile: 'fitted', settings: { units: 3 } },
    groups: [{}],
  });
  await expect(chosen).toHaveText('Another fit');
  await expect(rows).toHaveCount(0);
  await expect(lab.verdict).toContainText('Run the fit again.');
  await lab.select('Question').selectOption('cuda-streams');
  await lab.button('Both').click();
  await expect(chosen).toHaveText('H200, CUDA');
  await lab.select('Modelled GPU').selectOption('fitted');
  await expectMyFit();
});

test('pasted deviceQuery output becomes a profile, which a link keeps', async ({ lab, page }) => {
  await lab.select('Question').selectOption('cuda-streams');
  await page.getByText('Describe your card').click();
  const field = page.getByLabel('What deviceQuery or clinfo prints');
  await field.fill('nvidia-smi');
  await expect(page.getByText('No device is listed here')).toBeVisible();
  await field.fill(readFileSync('src/backends/model/described/fixtures/device-query.txt', 'utf8'));
  await lab.button('Model NVIDIA GeForce RTX 3060').click();
  await expect(lab.verdict).toContainText('Modelled on NVIDIA GeForce RTX 3060, as described');
  await page.reload();
  await expect(lab.verdict).toContainText('Modelled on NVIDIA GeForce RTX 3060, as described');
  await lab.button('Details').click();
  await expect(lab.verdict).toContainText('not been checked against this card');
});

test('sweeps run on the model, and what it refuses is named', async ({ lab }) => {
  const sweep = { axes: [{ parameter: 'threads', values: [1, 32, 1024] }], plot: 'speed-up' };
  await lab.load({
    engine: 'model',
    gpu: { profile: 'rx460' },
    groups: [{ kernel: timed(5) }],
    sweep,
  });
  await expect(lab.page.getByRole('region', { name: 'Sweep' })).toContainText(
    /Modelled on Radeon RX 460: 3 of 3 points.*Highest speed-up: 2.01×/,
  );
  await lab.load({ engine: 'model', topology: { kind: 'cpu' }, groups: [{}] });
  await expect(lab.alert).toContainText('has no CPU workers');
  await expect(lab.verdict).toContainText('Settings changed since this run');
});

test('a saved prediction opens as it was saved', async ({ lab, page }) => {
  await lab.select('Question').selectOption('cuda-streams');
  await expect(lab.verdict).toContainText('H200, CUDA');
  const run = await lab.save('run');
  run.traces[0].adapters[0].name = 'An older model';
  await page.goto(page.url().split('#')[0]);
  await lab.openFile(run);
  await expect(lab.verdict).toContainText('An older model');
  expect(await lab.save('run')).toEqual(run);
});

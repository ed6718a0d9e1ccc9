import { chromium, type Page } from 'playwright-core';
import { deviceNamed } from '../backends/native/device-choice';
import { InputError, isInputError, messageOf } from '../base/errors';
import type { AdapterLimits } from '../experiment/limits';
import type { AdapterChoice, Experiment, Group } from '../experiment/schema';
import type { Run } from '../trace/trace';
import { browserFlags, requireBrowser } from './browser';
import { serveSite } from './server';

/** Playwright's own errors come with pages of its log. */
const firstLineOf = (error: unknown) => messageOf(error).split('\n')[0];

/** Without `stop`, an ending signal ends the browser and the program. With it, it stops the page's run. */
async function inHeadlessPage<Result>(
  use: (page: Page) => Promise<Result>,
  stop?: AbortSignal,
): Promise<Result> {
  const executablePath = requireBrowser();
  const browser = await chromium
    .launch({
      executablePath,
      args: browserFlags(),
      handleSIGINT: !stop,
      handleSIGTERM: !stop,
      handleSIGHUP: !stop,
    })
    .catch((error) => {
      throw new Error(`${executablePath} did not start: ${firstLineOf(error)}`);
    });
  const site = await serveSite(0);
  let hasCrashed = false;
  try {
    const page = await browser.newPage();
    page.once('crash', () => {
      hasCrashed = true;
    });
    await page.goto(`${site.url}src/cli/headless.html`);
    stop?.throwIfAborted();
    stop?.addEventListener('abort', () => page.evaluate(() => stopHeadless()).catch(() => {}));
    return await use(page);
  } catch (error) {
    if (hasCrashed || !browser.isConnected() || /has been closed/.test(messageOf(error)))
      throw new Error('The browser crashed or was closed before the run was over.');
    throw isInputError(error) ? error : new Error(firstLineOf(error));
  } finally {
    await browser.close();
    site.close();
  }
}

export const findAdapters = () => inHeadlessPage((page) => page.evaluate(() => listAdapters()));

/** Lends a page that measures one experiment after another. `device` stands in for the default adapter. */
export function withHeadlessGpu<Result>(
  device: string | undefined,
  stop: AbortSignal,
  use: (gpu: {
    measure(experiment: Experiment, isInAHurry?: boolean): Promise<Run>;
    limits(): Promise<AdapterLimits>;
  }) => Promise<Result>,
): Promise<Result> {
  return inHeadlessPage(async (page) => {
    const adapters = device === undefined ? [] : await page.evaluate(() => listAdapters());
    const adapter: AdapterChoice =
      device !== undefined && adapters.length > 0
        ? deviceNamed(adapters, device, 'webgpu').choice
        : 'high-performance';
    const onDevice = (groups: Group[]) =>
      groups.map((group) => (group.adapter === 'high-performance' ? { ...group, adapter } : group));
    return use({
      async measure(asked, isInAHurry = false) {
        const experiment = {
          ...asked,
          groups: onDevice(asked.groups),
          before: asked.before && { ...asked.before, groups: onDevice(asked.before.groups) },
        };
        const answer = await page.evaluate(
          (sent) => measureHeadless(sent.experiment, sent.isInAHurry),
          { experiment, isInAHurry },
        );
        if ('error' in answer) throw new (answer.isBadInput ? InputError : Error)(answer.error);
        return JSON.parse(answer.runJson);
      },
      limits: () => page.evaluate((choice) => adapterLimits(choice), adapter),
    });
  }, stop);
}

export const runHeadless = (asked: Experiment, device: string | undefined, stop: AbortSignal) =>
  withHeadlessGpu(device, stop, ({ measure }) => measure(asked));

import { measuringOn } from '../backends/sized-to-fit';
import { WebGpuBackend } from '../backends/webgpu/backend';
import { findAdapter, findSupport } from '../backends/webgpu/gpu/adapter';
import { isInputError, messageOf } from '../base/errors';
import type { AdapterLimits } from '../experiment/limits';
import type { AdapterChoice, Experiment } from '../experiment/schema';
import { adapterChoiceSchema } from '../experiment/schema';
import { sizesItself } from '../questions';

// The page that `lab run` drives: the lab's engine, with nothing drawn that could disturb it.

export type HeadlessAnswer = { runJson: string } | { error: string; isBadInput: boolean };

export interface ListedAdapter {
  index: number;
  name: string;
  software: boolean;
  choice: AdapterChoice;
}

declare global {
  function listAdapters(): Promise<ListedAdapter[]>;
  function measureHeadless(experiment: Experiment, isInAHurry: boolean): Promise<HeadlessAnswer>;
  function stopHeadless(): void;
  function adapterLimits(choice: AdapterChoice): Promise<AdapterLimits>;
}

const backend = new WebGpuBackend();
const stop = new AbortController();

globalThis.stopHeadless = () => stop.abort(new Error('The run was stopped.'));

globalThis.adapterLimits = backend.limitsOf;

globalThis.measureHeadless = async (experiment, isInAHurry) => {
  try {
    if (typeof (await findSupport()) === 'string') {
      throw new Error('This browser offers no WebGPU adapter. Check CHROME_PATH and CHROME_FLAGS.');
    }
    const run = await measuringOn(backend, sizesItself).run(experiment, stop.signal, {
      isInAHurry,
    });
    return { runJson: JSON.stringify(run) };
  } catch (error) {
    return { error: messageOf(error), isBadInput: isInputError(error) };
  }
};

globalThis.listAdapters = async () => {
  const found = new Map<string, ListedAdapter>();
  for (const choice of adapterChoiceSchema.options) {
    const adapter = await findAdapter(choice);
    if (!adapter || found.has(adapter.fingerprint)) continue;
    const { fingerprint, name, software } = adapter;
    found.set(fingerprint, { index: found.size, name, software, choice });
  }
  return [...found.values()];
};

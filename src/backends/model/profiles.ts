import crc32 from 'crc-32';
import {
  type GpuSettings,
  type ModelAccuracy,
  type ModelledGpu,
  modelledGpuSchema,
  type ProfileName,
} from '../../experiment/gpu-settings';
import { ASSUMED_RATES } from '../../kernels/rates';
import { API_NAMES, type MeasuredApi } from '../../trace/apis';
import type { Trace } from '../../trace/trace';
import { ASSUMED_SETTINGS } from './assumed';
import cuda from './h200/cuda.json';
import opencl from './h200/opencl.json';
import webgpu from './h200/webgpu.json';

/** Each value with where it comes from. */
type Sourced = { [Key in keyof GpuSettings]: [value: GpuSettings[Key], source: string] };

interface Profile {
  name: string;
  values: Sourced;
  /** Where its values were fitted to a card. */
  fit?: ModelledGpu;
}

const ASSUMED = 'Assumed';
const OF_PROFILE = 'The API that this profile stands for';
const SPECIFICATION = 'The card’s specification';
const AMERT = 'Amert et al., RTSS 2017';
const BAKITA = 'Bakita and Anderson, RTAS 2024';
const GCN = 'GCC’s libgomp manual, on AMD GCN';

const sourced = (source: string, values: Partial<GpuSettings>): Partial<Sourced> =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, [value, source]]));

const GENERIC = sourced(ASSUMED, ASSUMED_SETTINGS) as Sourced;

const NVIDIA_QUEUES = sourced(BAKITA, {
  hardwareQueues: 8,
  queueMapping: 'first-free',
  queueRelease: 'placed',
});

/** `saved` is what the fit made of the measurements in accuracy/fixtures. */
function h200(api: MeasuredApi, saved: unknown): Profile {
  const fit = modelledGpuSchema.parse(saved);
  const values: Sourced = {
    ...GENERIC,
    ...NVIDIA_QUEUES,
    ...sourced(`Fitted to measurements on an H200 through ${API_NAMES[api]}`, fit.settings),
    api: [api, OF_PROFILE],
  };
  return { name: `H200, ${API_NAMES[api]}`, values, fit };
}

const NEGLIGIBLE = [0, `${ASSUMED} negligible, as the paper’s rules do`] satisfies [number, string];

export const PROFILES: Record<ProfileName, Profile> = {
  'h200-cuda': h200('cuda', cuda),
  'h200-opencl': h200('opencl', opencl),
  'h200-webgpu': h200('webgpu', webgpu),
  tx2: {
    name: 'Jetson TX2',
    values: {
      ...GENERIC,
      units: [2, AMERT],
      unitThreads: [2048, AMERT],
      unitSharedBytes: [65_536, AMERT],
      copyEngines: [1, AMERT],
      hardwareQueues: [128, `${ASSUMED} never to run out, as the paper’s rules do`],
      queueRelease: ['placed', AMERT],
      kernelOverheadMs: NEGLIGIBLE,
      submitCostMs: NEGLIGIBLE,
      launchLatencyMs: NEGLIGIBLE,
      noticeLagMs: NEGLIGIBLE,
    },
  },
  rx460: {
    name: 'Radeon RX 460',
    values: {
      ...GENERIC,
      units: [14, SPECIFICATION],
      unitThreads: [2560, GCN],
      unitBlocks: [40, GCN],
      unitLanes: [256, ASSUMED],
      hardwareQueues: [
        2,
        `${ASSUMED}: the count is unpublished, and 2 would explain two at a time`,
      ],
      queueMapping: ['fixed', ASSUMED],
      queueRelease: ['finished', ASSUMED],
      flush: ['at-wait', `${ASSUMED}: OpenCL promises nothing before a flush`],
      preemption: ['block', ASSUMED],
      copyPath: [
        'hardware-queue',
        `${ASSUMED}: AMD’s runtime does some copies with kernels of its own`,
      ],
    },
  },
  'single-queue': {
    name: 'One hardware queue',
    values: {
      ...GENERIC,
      hardwareQueues: [1, 'NVIDIA’s simpleHyperQ sample, on GPUs before Hyper-Q'],
      queueMapping: ['fixed', ASSUMED],
    },
  },
  'two-cards': { name: 'Two cards', values: { ...GENERIC, gpus: [2, ASSUMED] } },
  fitted: { name: 'Fitted GPU', values: { ...GENERIC, api: ['webgpu', OF_PROFILE] } },
  described: { name: 'Described GPU', values: GENERIC },
};

/** A profile that hasn't measured the kernels takes their rates from an H200's, through the same API. */
function valuesOf({ profile, settings }: ModelledGpu): Sourced {
  const { values } = PROFILES[profile];
  const api = settings.api ?? values.api[0];
  if (profile === `h200-${api}`) return values;
  const rates = Object.entries(PROFILES[`h200-${api}`].values).flatMap(([name, [value]]) =>
    name in ASSUMED_RATES ? [[name, value]] : [],
  );
  return { ...values, ...sourced(`${ASSUMED} to be as on an H200`, Object.fromEntries(rates)) };
}

export function settingsOf(gpu: ModelledGpu): GpuSettings {
  const values = Object.entries(valuesOf(gpu)).map(([key, [value]]) => [key, value]);
  return { ...Object.fromEntries(values), ...gpu.settings };
}

export function sourceOf(gpu: ModelledGpu, key: keyof GpuSettings): string {
  const { profile, settings } = gpu;
  if (!(key in settings)) return valuesOf(gpu)[key][1];
  if (profile === 'described') return 'Derived from deviceQuery or clinfo, or set by hand';
  return profile === 'fitted' ? 'Fitted to measurements, or set by hand' : 'Set by hand';
}

/**
 * Whether a built-in profile has been changed. Fitted and described profiles always have settings,
 * so they don't count.
 */
export const isAdjusted = ({ profile, settings }: ModelledGpu) =>
  profile !== 'fitted' && profile !== 'described' && Object.keys(settings).length > 0;

export function nameOf(gpu: ModelledGpu): string {
  const { name } = PROFILES[gpu.profile];
  if (isAdjusted(gpu)) return `${name}, adjusted`;
  return gpu.name ? `${gpu.name}, ${gpu.profile === 'fitted' ? 'fitted' : 'as described'}` : name;
}

/** Every fit of today has this rate, which is the newest. */
export const isOldFit = ({ profile, settings }: ModelledGpu) =>
  profile === 'fitted' && settings.wakeMs === undefined;

export const checksumOf = (settings: ModelledGpu['settings']) =>
  crc32.str(JSON.stringify(settings, Object.keys(settings).sort()));

/** The fit that a profile is. With a changed setting it no longer describes the measured card, and is none. */
function fitOf(gpu: ModelledGpu): ModelledGpu | undefined {
  if (gpu.profile === 'fitted')
    return !isOldFit(gpu) && gpu.checked?.checksum === checksumOf(gpu.settings) ? gpu : undefined;
  return isAdjusted(gpu) ? undefined : PROFILES[gpu.profile].fit;
}

export function accuracyOf(gpu: ModelledGpu, hasSoloTimes = false): ModelAccuracy | undefined {
  return fitOf(gpu)?.checked?.[hasSoloTimes ? 'withSoloTimes' : 'accuracy'];
}

/** The card that a profile was fitted to, and the API through which that was done. */
export function cardOf(gpu: ModelledGpu) {
  const { name, settings } = fitOf(gpu) ?? {};
  return name && settings?.api ? { name, api: settings.api } : null;
}

export function isModelOf(gpu: ModelledGpu, { origin, adapters }: Trace): boolean {
  const card = cardOf(gpu);
  return (
    origin.backend === card?.api && adapters.every(({ name }) => name.slice(0, 100) === card.name)
  );
}

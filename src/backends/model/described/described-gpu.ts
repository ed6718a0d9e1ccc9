import { InputError } from '../../../base/errors';
import { validate } from '../../../base/validate';
import type { GpuSettings, ModelledGpu } from '../../../experiment/gpu-settings';
import { modelledGpuSchema } from '../../../experiment/gpu-settings';
import { settingsOf } from '../profiles';
import type { ListedDevice } from './device-listing';
import { readDeviceListing } from './device-listing';

const KIB = 1024;
const H200_MHZ = 1980;
/** Intel lists execution units, and a workgroup runs on a set of about this many. */
const INTEL_UNITS_PER_SET = 8;

/** What NVIDIA's cards have in common: the make-up of an SM, and the driver's costs. */
const LIKE_AN_H200 = [
  'unitLanes',
  'blockPace',
  'unitRegisters',
  'kernelOverheadMs',
  'submitCostMs',
  'kernelCostMs',
  'copyCostMs',
  'eventCostMs',
  'rivalShare',
  'firstCallMs',
  'messageMs',
  'wakeMs',
  'permitMs',
  'launchLatencyMs',
  'handOverMs',
  'noticeLagMs',
  'rivalLagMs',
] as const;

/**
 * By compute capability: the threads, blocks and KiB of shared memory on one SM, from the CUDA
 * programming guide. A row holds up to the next row's capability.
 */
const BY_CAPABILITY = [
  [0, 1536, 8, 48],
  [3, 2048, 16, 48],
  [5, 2048, 32, 64],
  [5.2, 2048, 32, 96],
  [5.3, 2048, 32, 64],
  [6.1, 2048, 32, 96],
  [6.2, 2048, 32, 64],
  [7, 2048, 32, 96],
  [7.5, 1024, 16, 64],
  [8, 2048, 32, 164],
  [8.6, 1536, 16, 100],
  [8.7, 1536, 16, 164],
  [8.9, 1536, 24, 100],
  [9, 2048, 32, 228],
  [11, 1536, 24, 228],
  [12, 1536, 24, 100],
] as const;

/** A listing says nothing of speeds or of the driver, so those come from the maker's card that we know. */
function makersSettings(device: ListedDevice): Partial<GpuSettings> {
  const { vendor, api, capability, wavefront, units } = device;
  if (vendor === 'nvidia') {
    const h200 = settingsOf({ profile: `h200-${api}`, settings: {} });
    const row = BY_CAPABILITY.findLast(([from]) => capability !== undefined && from <= capability);
    return {
      ...Object.fromEntries(LIKE_AN_H200.map((key) => [key, h200[key]])),
      ...(row && { unitThreads: row[1], unitBlocks: row[2], unitSharedBytes: row[3] * KIB }),
      // Pascal was the first that can stop in the middle of a block.
      ...(capability !== undefined && capability < 6 && { preemption: 'block' }),
    };
  }
  if (vendor === 'amd') {
    const rx460 = settingsOf({ profile: 'rx460', settings: {} });
    const { unitThreads, unitBlocks, unitLanes, queueMapping, flush, preemption } = rx460;
    const isGcn = wavefront !== 32;
    return {
      ...(isGcn && { unitThreads, unitBlocks, unitLanes }),
      queueMapping,
      flush,
      preemption,
    };
  }
  return vendor === 'intel' ? { units: Math.ceil(units / INTEL_UNITS_PER_SET) } : {};
}

function profileOf(device: ListedDevice, gpus: number): ModelledGpu {
  const { api, name, units, clockMhz, copyEngines, unitThreads, hardwareQueues } = device;
  const makers = makersSettings(device);
  const h200 = settingsOf({ profile: 'h200-cuda', settings: {} });
  const listed: Partial<GpuSettings> = {
    unitThreads,
    unitSharedBytes: device.unitSharedBytes ?? makers.unitSharedBytes ?? device.blockSharedBytes,
    hardwareQueues,
    copyEngines: copyEngines && Math.min(2, copyEngines),
    iterationNs: clockMhz && Number(((h200.iterationNs * H200_MHZ) / clockMhz).toPrecision(3)),
  };
  const known = Object.entries(listed).filter(([, value]) => value !== undefined);
  const settings = { api, gpus: Math.min(8, gpus), units, ...makers, ...Object.fromEntries(known) };
  return validate(modelledGpuSchema, { profile: 'described', name, settings });
}

/** A profile for each different GPU that deviceQuery or clinfo lists. Cards that are alike make one. */
export function describedGpus(text: string): ModelledGpu[] {
  const devices = readDeviceListing(text);
  const gpus = devices.filter(({ isGpu }) => isGpu);
  if (gpus.length === 0)
    throw new InputError(
      `No GPU is listed here, only ${devices.map(({ name }) => name).join(' and ')}. “overlap-lab fit --backend opencl” can measure that.`,
    );
  return gpus.flatMap((device) => {
    const alike = gpus.filter(({ name, units }) => name === device.name && units === device.units);
    return alike[0] === device ? profileOf(device, alike.length) : [];
  });
}

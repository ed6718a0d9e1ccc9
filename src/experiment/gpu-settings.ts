import * as z from 'zod';
import { whole } from '../base/validate';

const ms = z.number().min(0).max(1000);
const cost = z.number().min(0.001).max(100_000);
const load = z.number().min(0.01).max(100);
const rateOrNone = z.number().min(0).max(10_000);

/** Everything that the scheduler model knows of a GPU. backends/model/parameters.ts explains each. */
export const gpuSettingsSchema = z.strictObject({
  api: z.enum(['webgpu', 'cuda', 'opencl']),
  gpus: whole(1, 8),
  units: whole(1, 1024),
  unitThreads: whole(1, 8192),
  unitBlocks: whole(1, 128),
  unitSharedBytes: whole(0, 2 ** 20),
  unitRegisters: whole(1024, 2 ** 20),
  unitLanes: whole(1, 8192),
  blockPace: z.enum(['in-step', 'ranked']),
  iterationNs: z.number().min(0.01).max(1e6),
  startCost: cost,
  copyItemCost: cost,
  lengthItemCost: cost,
  shiftCost: cost,
  hashStepCost: cost,
  naiveStepCost: cost,
  naiveLoad: load,
  tiledStepCost: cost,
  tiledLoad: load,
  tileEdgeLoad: load,
  tiledRegisters: whole(16, 255),
  coldFactor: z.number().min(1).max(10),
  memoryGbPerSecond: z.number().min(0.01).max(100_000),
  kernelOverheadMs: ms,
  hardwareQueues: whole(1, 128),
  queueMapping: z.enum(['first-free', 'fixed']),
  queueRelease: z.enum(['placed', 'finished']),
  outOfOrder: z.enum(['in-turn', 'together']),
  copyEngines: whole(1, 2),
  copyGbPerSecond: z.number().min(0.01).max(10_000),
  pageableGbPerSecond: z.number().min(0.01).max(10_000),
  pageableDownFactor: z.number().min(0.1).max(10),
  stagingMs: ms,
  copyPath: z.enum(['engine', 'hardware-queue', 'turn']),
  submitCostMs: ms,
  kernelCostMs: ms,
  copyCostMs: ms,
  eventCostMs: ms,
  rivalShare: z.number().min(0).max(10),
  firstCallMs: ms,
  messageMs: ms,
  wakeMs: ms,
  messageGbPerSecond: rateOrNone,
  permitMs: ms,
  threadCopyGbPerSecond: rateOrNone,
  threadDownGbPerSecond: rateOrNone,
  launchLatencyMs: ms,
  driverCallMs: ms,
  handOverMs: ms,
  stagedUpGbPerSecond: rateOrNone,
  stagedDownGbPerSecond: rateOrNone,
  downloadBufferMs: ms,
  pollMs: ms,
  firstLookMs: ms,
  noticeLagMs: ms,
  rivalLagMs: ms,
  eventOrder: z.enum(['as-ended', 'as-launched']),
  barStart: z.enum(['first-block', 'reached']),
  flush: z.enum(['at-submit', 'at-wait']),
  contexts: z.enum(['shared', 'per-thread', 'together']),
  preemption: z.enum(['instruction', 'block']),
  timeSliceMs: ms.min(0.01),
  switchMs: ms,
});

export const profileNameSchema = z.enum([
  'h200-cuda',
  'h200-opencl',
  'h200-webgpu',
  'tx2',
  'rx460',
  'single-queue',
  'two-cards',
  'fitted',
  'described',
]);

const count = z.int().min(0);

/** How a model did on random experiments that were measured on its card, and that it was not fitted to. */
export const accuracySchema = z.strictObject({
  runs: count,
  right: count,
  medianPercent: count,
  nineInTenPercent: count,
  /** Nine in ten measured total times lay between these multiples of their prediction, each raised to its run's doubt. */
  ratios: z.tuple([z.number().min(0), z.number().min(0)]).optional(),
  /** The doubt of a run in which kernels never pause. A run that is all the host's time has a doubt of 1. */
  busyDoubt: z.number().min(0).max(1).optional(),
  /** The model was given each kernel's measured time alone. */
  hasSoloTimes: z.literal(true).optional(),
});

/** A profile, and the settings in which the user departs from it. */
export const modelledGpuSchema = z.strictObject({
  profile: profileNameSchema,
  /** The card's own name, where the settings were fitted to one or read from its description. */
  name: z.string().max(100).optional(),
  settings: gpuSettingsSchema.partial().default({}),
  /** A fit's check of itself. It holds only for the settings that have this checksum. */
  checked: z
    .strictObject({ checksum: z.int(), accuracy: accuracySchema, withSoloTimes: accuracySchema })
    .optional(),
});

export type GpuSettings = z.infer<typeof gpuSettingsSchema>;
export type ModelAccuracy = z.infer<typeof accuracySchema>;
export type ProfileName = z.infer<typeof profileNameSchema>;
export type ModelledGpu = z.infer<typeof modelledGpuSchema>;

/** Whether a profile stands for a GPU as a browser has it, with a context and one queue for each thread. */
export const isBrowserGpu = ({ profile, settings }: ModelledGpu) =>
  profile === 'fitted'
    ? (settings.api ?? 'webgpu') === 'webgpu'
    : (settings.contexts ?? (profile === 'h200-webgpu' ? 'per-thread' : 'shared')) === 'per-thread';

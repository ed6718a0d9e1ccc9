import QuickLru from 'quick-lru';
import { InputError } from '../../base/errors';
import { counted, formatBytes } from '../../base/format';
import { largestThat } from '../../base/search';
import type { GpuSettings } from '../../experiment/gpu-settings';
import { kernelOf, type SizedKernel, shapeOf, workgroupBytesOf } from '../../kernels';
import type { Demands } from '../../kernels/definition';
import type { KernelSpec } from '../../kernels/schema';
import type { TimedKernel } from '../../plan/bounds';
import { placeBlocks } from './block-placement';
import type { Blocks, KernelCommand } from './commands';
import { Simulation, snap } from './simulation';
import { blocksThatFit, emptyUnit, type Footprint, slowdown, Unit } from './unit';

/** Sizing to a time stops at this many blocks, and lengthens each block from there. */
const MAX_SIZED_BLOCKS = 100_000;
/** A kernel this near its target time is given exactly that. */
const NEAR_SHARE = 0.95;
/** Threads run in sets of this many, however few of them have work. */
const WARP = 32;
/**
 * Only a kernel's last waves are ranked. In earlier waves it makes no difference which of a unit's
 * blocks end first.
 */
const RANKED_WAVES = 2;
/**
 * The share of a unit's lanes that one rank of blocks fills. On an H200 that is a warp for each of
 * its four schedulers.
 */
const RANK_SHARE = 0.3;
/** Where turns end between blocks, a block's length matters. */
const SAMPLED_WAVES = { instruction: 4, block: 16 };
const LIKE_SPIN: Demands = { load: 1, registers: 16, coldFactor: 1 };

/** How many such blocks the GPU holds at once. Refuses a block that no unit could ever take. */
export function residentBlocks(blocks: Footprint, settings: GpuSettings): number {
  const perUnit = blocksThatFit(blocks, emptyUnit(settings));
  if (perUnit > 0) return perUnit * settings.units;
  throw new InputError(
    `A block of ${counted(blocks.threads, 'thread')} with ${formatBytes(blocks.sharedBytes)} of shared memory fits on no ` +
      `compute unit of this GPU, which has ${counted(settings.unitThreads, 'thread')} and ${formatBytes(settings.unitSharedBytes)} each.`,
  );
}

/** A kernel's time alone: that of the unit which gets the most of its blocks. */
export function soloMs(blocks: Blocks, settings: GpuSettings): number {
  const room = residentBlocks(blocks, settings) / settings.units;
  const count = Math.ceil(blocks.count / settings.units);
  const waveOf = (some: number) =>
    some === 0 ? 0 : blocks.isFixedDuration ? 1 : slowdown(some * blocks.load, settings.unitLanes);
  const isRanked = blocks.ranks && blocks.ranks.size < Math.min(count, room);
  const waves = isRanked
    ? Math.max(0, Math.ceil(count / room) - RANKED_WAVES)
    : Math.floor(count / room);
  const left = count - waves * room;
  const tail = isRanked ? rankedSpan({ ...blocks, count: left }, settings) : waveOf(left);
  return blocks.overheadMs + blocks.ms * (waves * waveOf(room) + tail);
}

const rankedSpans = new QuickLru<string, number>({ maxSize: 1000 });
/** Long enough that the simulation's whole nanoseconds don't show. */
const TRIAL_MS = 1e4;

/** How long one unit takes for these blocks, in multiples of one block's time. */
function rankedSpan(blocks: Blocks, settings: GpuSettings): number {
  const room = residentBlocks(blocks, settings) / settings.units;
  const key = [blocks.count, blocks.load, room, settings.unitLanes].join();
  let span = rankedSpans.get(key) ?? 0;
  if (span > 0) return span;
  const simulation = new Simulation();
  const kernel = { blocks: { ...blocks, ms: TRIAL_MS }, unplaced: blocks.count } as KernelCommand;
  const unit = new Unit(0, settings, simulation, {
    onStop() {},
    onFinish() {
      span = simulation.nowMs / TRIAL_MS;
    },
  });
  const fill = () => placeBlocks(kernel, [unit], false);
  fill();
  simulation.run(fill);
  rankedSpans.set(key, span);
  return span;
}

/** Where it has a `sampledShare`, its units are that share of a GPU's, and get that share of each kernel's blocks. */
export type SampledGpu = GpuSettings & { sampledShare?: number };

/** Leaves out whole waves from the middle. The blocks that stay are lengthened to the kernel's time. */
function sampleOf(blocks: number, resident: number, { preemption }: GpuSettings): number {
  const spareWaves = Math.max(0, Math.ceil(blocks / resident) - SAMPLED_WAVES[preemption]);
  return Math.ceil(blocks) - spareWaves * resident;
}

function costedBlocks(kernel: SizedKernel, settings: SampledGpu): Blocks {
  const { spec, amount } = kernel;
  const { sampledShare, units, unitLanes, unitRegisters, iterationNs, memoryGbPerSecond } =
    settings;
  const { cost, demands } = kernelOf(spec);
  const { grid, bytesMoved } = shapeOf(kernel);
  const [count, threads] = [grid[0] * grid[1], spec.workgroupSize];
  const unitGbPerSecond = ((sampledShare ?? 1) * memoryGbPerSecond) / units;
  const { load, registers, coldFactor, hasBarriers } = demands?.(spec, settings) ?? LIKE_SPIN;
  const blockNs = cost(spec, amount, settings) * iterationNs;
  // The share of its unit's part of the memory rate that a block would use at full speed.
  const memoryShare = bytesMoved ? bytesMoved / count / blockNs / unitGbPerSecond : 0;
  const blockLoad = Math.max(load * WARP * Math.ceil(threads / WARP), memoryShare * unitLanes);
  const footprint = {
    threads,
    sharedBytes: workgroupBytesOf(spec),
    // A compiler that knows the block's size uses no more registers than a unit has.
    registers: Math.min(unitRegisters, registers * threads),
  };
  return {
    ...footprint,
    count:
      sampledShare === undefined
        ? count
        : sampleOf(count * sampledShare, residentBlocks(footprint, settings), settings),
    load: blockLoad,
    ...(settings.blockPace === 'ranked' &&
      !hasBarriers && {
        ranks: {
          size: Math.max(1, Math.round((RANK_SHARE * unitLanes) / blockLoad)),
          fromUnplaced: RANKED_WAVES * residentBlocks(footprint, settings),
        },
      }),
    coldFactor,
    ms: blockNs / 1e6,
    overheadMs: settings.kernelOverheadMs,
    isFixedDuration: false,
  };
}

/** The time alone that the kernels' rates give. */
export const costedMs = (kernel: SizedKernel, settings: GpuSettings) =>
  soloMs(costedBlocks(kernel, settings), settings);

/** The blocks of one dispatch. One job takes exactly the time that its kernel was sized to. */
export function blocksOf(
  kernel: SizedKernel & { soloMs: number },
  settings: GpuSettings,
  jobs = 1,
): Blocks {
  const blocks = costedBlocks(kernel, settings);
  const overheadMs = Math.min(blocks.overheadMs, 0.99 * kernel.soloMs);
  const ms = (kernel.soloMs - overheadMs) / soloMs({ ...blocks, ms: 1, overheadMs: 0 }, settings);
  return { ...blocks, count: blocks.count * jobs, ms, overheadMs };
}

/** A timed kernel takes exactly its target, unless no amount of work that it may have comes near. */
export function sizeKernel(spec: KernelSpec, ceiling: number, settings: GpuSettings): TimedKernel {
  const { work } = spec;
  const blocksAt = (amount: number) => costedBlocks({ spec, amount }, settings);
  const sizedAt = (amount: number) => ({
    spec,
    amount,
    ms: snap(costedMs({ spec, amount }, settings)),
  });
  if (work.kind === 'fixed') return sizedAt(work.amount);

  const { targetMs } = work;
  const isCheapToModel = (amount: number) => blocksAt(amount).count <= MAX_SIZED_BLOCKS;
  const under = sizedAt(
    largestThat(ceiling, (amount) => isCheapToModel(amount) && sizedAt(amount).ms <= targetMs),
  );
  const exact = { ...under, ms: targetMs };
  if (under.ms > NEAR_SHARE * targetMs) return exact;
  if (under.amount === ceiling) return ceiling < kernelOf(spec).maxAmount ? under : exact;
  if (!isCheapToModel(under.amount + 1)) return exact;
  // One more row of blocks can start a whole new wave, so that the time jumps past the target.
  const over = sizedAt(under.amount + 1);
  return targetMs / under.ms < over.ms / targetMs ? under : over;
}

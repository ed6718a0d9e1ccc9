import type { TracedProgram } from '../../../analysis/replay/program';
import { SPARE_SHARE } from '../../../analysis/room';
import type { GpuSettings } from '../../../experiment/gpu-settings';
import type { ReplayedWork } from '../../../plan/plan';
import { CopyCommand, KernelCommand, type Stream } from '../commands';
import { settingsOf } from '../profiles';

// A trace can have millions of blocks. So it is replayed on one compute unit that stands for the
// whole GPU, and a kernel is a few slices of that unit in place of its blocks.

const SLICES = 16;
const SLICE_THREADS = 256;
const MOST_WAVES = 8;
/** At this rate a copy's bytes are its nanoseconds. */
const GB_PER_SECOND = 1;

/** The host's times are in the Plan, so no call costs anything here. */
export const coarseGpuFor = ({ trace, latencyMs, turnaroundMs }: TracedProgram): GpuSettings => ({
  ...settingsOf({ profile: 'h200-cuda', settings: {} }),
  gpus: trace.adapters.length,
  units: 1,
  unitThreads: Math.floor(SLICES * SLICE_THREADS * (1 + SPARE_SHARE)),
  unitBlocks: 128,
  hardwareQueues: Number.POSITIVE_INFINITY,
  copyGbPerSecond: GB_PER_SECOND,
  kernelOverheadMs: turnaroundMs,
  launchLatencyMs: latencyMs,
  submitCostMs: 0,
  kernelCostMs: 0,
  copyCostMs: 0,
  eventCostMs: 0,
  firstCallMs: 0,
  driverCallMs: 0,
  handOverMs: 0,
  noticeLagMs: 0,
  rivalLagMs: 0,
});

export function commandFor(
  stream: Stream,
  { ms, waves, direction }: ReplayedWork,
  settings: GpuSettings,
) {
  if (direction) return new CopyCommand(stream, '', direction, ms * GB_PER_SECOND * 1e6);
  const slices = SLICES * Math.min(waves, MOST_WAVES);
  const count = Math.max(1, Math.ceil(slices));
  return new KernelCommand(stream, {
    count,
    threads: waves < 1 ? Math.max(1, Math.floor((slices * SLICE_THREADS) / count)) : SLICE_THREADS,
    sharedBytes: 0,
    registers: 0,
    load: 1,
    coldFactor: 1,
    ms: ms / Math.ceil(count / SLICES),
    overheadMs: settings.kernelOverheadMs,
    isFixedDuration: true,
  });
}

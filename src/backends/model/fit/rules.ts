import { extent, max, mean, median, min, sort } from 'd3';
import { reportOf } from '../../../analysis/report';
import { lengthOf } from '../../../base/intervals';
import { at } from '../../../base/lookup';
import type { GpuSettings } from '../../../experiment/gpu-settings';
import type { Repetition } from '../../../trace/trace';
import { soloTimesOf } from '../solo-times';
import type { Measurements, Sample } from './measurements';
import { allowed } from './search';

/** Kernels that gain less than this over one after the other are taken to take turns. */
const LEAST_SHARED_GAIN = 1.2;
/** A kernel that starts after this share of the one before it has waited for its blocks. */
const WHOLE_SHARE = 0.8;
/** Where contexts never take turns, the model joins them, and they must not share a queue then. */
const MOST_QUEUES = 128;
/** Even the first of a full unit's blocks take longer than this share of their kernel. */
const AT_ONCE_SHARE = 0.05;
const LEAST_SLICE_MS = 0.05;

/** The mean time from one kernel's start or end to the next one's. */
function gapMs({ kernels }: Repetition, edge: 'startMs' | 'endMs'): number {
  const [firstMs = 0, lastMs = 0] = extent(kernels, (kernel) => kernel[edge]);
  return (lastMs - firstMs) / (kernels.length - 1);
}

function reading(sample: Sample) {
  const { samples, repetition } = reportOf(sample.trace);
  const soloMs = at(soloTimesOf(sample), 0).ms;
  const kernels = repetition.kernels.length;
  const gain = median(samples, ({ busyMs }) => (kernels * soloMs) / busyMs) ?? 1;
  const turnMs = median(sample.trace.repetitions, (each) => gapMs(each, 'startMs')) ?? 0;
  return { kernels, soloMs, gain, turnMs, overlaps: gain >= LEAST_SHARED_GAIN };
}

/**
 * A turn that can end mid-block. NVIDIA's OpenCL often starts a bar and then gives the turn away, and
 * the last turn is cut short, so only the longest gap that no late thread explains is a whole one.
 */
const wholeTurnMs = ({ trace }: Sample) =>
  max(trace.repetitions, (repetition) => {
    const firstStartMs = min(repetition.kernels, ({ startMs }) => startMs) ?? 0;
    const lateMs = max(repetition.kernels, ({ submitMs }) => submitMs - firstStartMs) ?? 0;
    return Math.max(gapMs(repetition, 'startMs'), gapMs(repetition, 'endMs')) - Math.max(0, lateMs);
  }) ?? 0;

/** Where turns end between blocks, one turn is a time slice, the rest of a block, and a switch. */
function timeSliceOf(slices: Sample, switchMs: number): number {
  const { turnMs, soloMs } = reading(slices);
  const { workgroups, occupancy } = at(slices.trace.baselines, 0);
  const blockMs = soloMs * Math.min(1, (occupancy?.resident ?? 1) / workgroups);
  return allowed('timeSliceMs', Math.max(LEAST_SLICE_MS, turnMs - switchMs - blockMs / 2));
}

function contextRules({ api, contexts, slices }: Measurements): Partial<GpuSettings> {
  const { soloMs, gain, turnMs, overlaps } = reading(contexts);
  if (overlaps) return { contexts: 'together', hardwareQueues: MOST_QUEUES };
  const owners: Partial<GpuSettings> =
    api === 'webgpu' ? { contexts: 'per-thread', hardwareQueues: 1 } : { contexts: 'shared' };
  if (turnMs > WHOLE_SHARE * soloMs) {
    const switchMs = allowed('switchMs', turnMs - soloMs);
    return { ...owners, preemption: 'block', switchMs, timeSliceMs: timeSliceOf(slices, switchMs) };
  }
  const [wholeMs, usefulShare] = [wholeTurnMs(contexts), Math.min(1, gain)];
  return {
    ...owners,
    preemption: 'instruction',
    timeSliceMs: allowed('timeSliceMs', Math.max(LEAST_SLICE_MS, wholeMs * usefulShare)),
    switchMs: allowed('switchMs', wholeMs * (1 - usefulShare)),
  };
}

/** If clearly fewer streams ran at once than there were streams and units, hardware queues were short. */
function queueRules(streams: Sample, units: number): Partial<GpuSettings> {
  const { kernels, gain } = reading(streams);
  return gain * LEAST_SHARED_GAIN ** 2 < Math.min(kernels, units)
    ? {
        hardwareQueues: allowed('hardwareQueues', gain),
        queueMapping: 'fixed',
        queueRelease: 'finished',
      }
    : {};
}

/** Whether the first of two short kernels was heard of only with the second, while another queue's long one ran. */
function eventRules({ trace }: Sample): Partial<GpuSettings> {
  const heldShare = mean(trace.repetitions, ({ kernels }) => {
    const short = sort(
      kernels.filter(({ baseline }) => baseline === 1),
      ({ startMs }) => startMs,
    );
    return Number((at(short, 0).doneMs ?? 0) >= at(short, 1).endMs - lengthOf(at(short, 1)) / 2);
  });
  return { eventOrder: (heldShare ?? 0) > 0.5 ? 'as-launched' : 'as-ended' };
}

/** The second of two kernels that each fill the GPU waits for room, which its bar may or may not include. */
function barRules(room: Sample): Partial<GpuSettings> {
  const { soloMs, turnMs, overlaps } = reading(room);
  return { barStart: !overlaps && turnMs < AT_ONCE_SHARE * soloMs ? 'reached' : 'first-block' };
}

/** What may run together, and when a thread hears of it. */
export function rulesOf(measurements: Measurements, units: number): Partial<GpuSettings> {
  const { events, streams, outOfOrder, room } = measurements;
  return {
    ...contextRules(measurements),
    ...(events && eventRules(events)),
    ...(streams && queueRules(streams, units)),
    ...(room && barRules(room)),
    ...(outOfOrder && { outOfOrder: reading(outOfOrder).overlaps ? 'together' : 'in-turn' }),
  };
}

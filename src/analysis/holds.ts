import { bisectRight, group, min, rollup, sum } from 'd3';
import { coverageOf, lengthOf, union } from '../base/intervals';
import { at, valueAt } from '../base/lookup';
import type { Interval } from '../base/tracks';
import { contentsOf, nativeApiOf } from '../trace/contents';
import { idealMs, jobsOf } from '../trace/jobs';
import type { Reason } from '../trace/steps';
import type { HostSpan, Kernel, Repetition, Trace } from '../trace/trace';
import { driverWaits } from './driver-waits';
import { gpuFinder } from './gpus';
import { isForOtherContext, isServed, stallsOf } from './stalls';

// What held each kernel back. The model says so itself; in any other trace it is read from the times.

export type Cause =
  | 'same-stream'
  | 'null-stream'
  | 'separate-contexts'
  | 'hardware-queue'
  | 'event-wait'
  | 'host-sync'
  | 'allocation'
  | 'pageable-copy'
  | 'permit'
  | 'host-late'
  | 'launch-bound'
  | 'gpu-full';

/** A stretch in which one cause held a kernel back. */
export interface Hold extends Interval {
  cause: Cause;
  kernel: Kernel;
  /** For how long of it the kernel was ready while other work ran, and so might have run beside that. */
  contendedMs: number;
  /** What a late or blocked host was doing. */
  host?: 'unsubmitted' | 'work' | 'copying' | 'asleep' | 'result' | 'upload';
}

const CAUSES: Record<Reason['kind'], Cause | null> = {
  unflushed: 'host-late',
  'in-transit': null,
  'null-stream-barrier': 'null-stream',
  'null-stream-waits': 'null-stream',
  'null-stream-busy': 'null-stream',
  'no-hardware-queue': 'hardware-queue',
  'hardware-queue': 'hardware-queue',
  'stream-busy': 'same-stream',
  // A Plan has events only where a kernel needs its own data.
  'event-wait': null,
  'other-context': 'separate-contexts',
  'time-slicing': 'separate-contexts',
  'end-unreported': 'separate-contexts',
  'execution-queue': 'gpu-full',
  priority: 'gpu-full',
  'no-shared-memory': 'gpu-full',
  'no-threads': 'gpu-full',
  'no-block-slot': 'gpu-full',
  'no-registers': 'gpu-full',
  'no-room': 'gpu-full',
};

/** A thread that asks again this soon after its last call or result did so at once. */
const AT_ONCE_MS = 1;

export function holdsOf(trace: Trace, repetition: Repetition): Hold[] {
  const busyWithin = coverageOf(union(repetition.kernels));
  return [
    ...queueHolds(trace, repetition, busyWithin),
    ...hostHolds(trace, repetition, busyWithin),
  ].filter((hold) => lengthOf(hold) > 0);
}

type Coverage = (interval: Interval) => number;

const isMostly = (doing: Coverage, stretch: Interval) =>
  lengthOf(stretch) > AT_ONCE_MS && doing(stretch) > lengthOf(stretch) / 2;

function* queueHolds(trace: Trace, repetition: Repetition, busyWithin: Coverage): Generator<Hold> {
  const { kernels } = repetition;
  const { hasReasons } = contentsOf(trace);
  const hasOwnContexts = trace.origin.backend === 'webgpu';
  const gpuOf = gpuFinder(trace);
  const queuesOn = rollup(kernels, (same) => new Set(same.map(({ queue }) => queue)).size, gpuOf);

  const waitsOf = nativeApiOf(trace) && driverWaits(trace, repetition, gpuOf);

  for (const queued of group(kernels, ({ queue }) => queue).values()) {
    const inOrder = queued.toSorted((a, b) => a.startMs - b.startMs);
    // A bar that other contexts stretched holds its stream up by its own work only.
    const ownWorkWithin = coverageOf(inOrder, (kernel) =>
      Math.min(lengthOf(kernel), kernel.soloMs ?? Infinity),
    );
    for (const [position, kernel] of inOrder.entries()) {
      const hold = (cause: Cause, startMs: number, endMs: number, within = busyWithin): Hold => ({
        cause,
        kernel,
        startMs,
        endMs,
        contendedMs: within({ startMs, endMs }),
      });
      const readyMs = isServed(trace, kernel) ? kernel.requestMs : kernel.submitMs;
      const freeMs = Math.max(
        readyMs,
        Math.min(kernel.startMs, inOrder[position - 1]?.endMs ?? readyMs),
      );
      yield hold('same-stream', readyMs, freeMs, ownWorkWithin);

      const lateMs = kernel.endMs - idealMs(kernel);
      if (kernel.sharesPass) yield hold('same-stream', kernel.startMs, lateMs);
      else if (hasReasons) yield* modelledHolds(kernel, freeMs, lateMs);
      else if (waitsOf)
        for (const { cause, startMs, endMs } of waitsOf(kernel, freeMs, lateMs))
          yield hold(cause, startMs, endMs);
      else if (hasOwnContexts && valueAt(queuesOn, gpuOf(kernel)) > 1)
        yield hold('separate-contexts', freeMs, lateMs);
      else if (kernel.jobs || valueAt(queuesOn, gpuOf(kernel)) > 1)
        yield hold('gpu-full', kernel.startMs, lateMs);
    }
  }
}

/** Until `freeMs` the kernel had to wait for its own stream anyway. */
function* modelledHolds(kernel: Kernel, freeMs: number, lateMs: number): Generator<Hold> {
  const stalls = stallsOf(kernel);
  for (const { step, ms, startMs, endMs } of stalls) {
    const cause = CAUSES[step.reason.kind];
    // Its own later waves are part of a kernel's time alone.
    if (!cause || cause === 'same-stream' || (cause === 'gpu-full' && step.isPartlyPlaced))
      continue;
    const stretch = { startMs: Math.max(startMs, freeMs), endMs };
    const host = cause === 'host-late' ? 'unsubmitted' : undefined;
    yield { ...stretch, cause, kernel, contendedMs: Math.min(ms, lengthOf(stretch)), host };
  }
  const suspendedMs = sum(stalls, ({ step, startMs, ms }) =>
    startMs >= kernel.startMs && isForOtherContext(step.reason) ? ms : 0,
  );
  const crowdedMs = lateMs - kernel.startMs - suspendedMs;
  yield {
    cause: 'gpu-full',
    kernel,
    startMs: kernel.startMs,
    endMs: kernel.startMs + crowdedMs,
    contendedMs: crowdedMs,
  };
}

function* hostHolds(
  trace: Trace,
  { kernels, spans }: Repetition,
  busyWithin: Coverage,
): Generator<Hold> {
  const spansOf = group(spans, ({ thread }) => thread);
  const jobs = kernels.flatMap((kernel) => jobsOf(kernel).map((job) => ({ ...job, kernel })));
  const firstMs = min(jobs, ({ requestMs }) => requestMs);

  for (const [thread, own] of group(jobs, (job) => job.thread)) {
    const inOrder = own.toSorted(
      (a, b) => a.requestMs - b.requestMs || a.kernel.startMs - b.kernel.startMs,
    );
    const timeIn = (test: (span: HostSpan) => boolean) =>
      coverageOf(union(spansOf.get(thread)?.filter(test) ?? []));
    const working = timeIn(({ kind }) => kind === 'work');
    const downloading = timeIn(({ kind }) => kind === 'download');
    const delaying = timeIn(({ kind }) => kind === 'unsubmitted');

    for (const [position, { kernel, requestMs }] of inOrder.entries()) {
      const before = inOrder[position - 1];
      const idle = (cause: Cause, startMs: number, endMs: number, host?: Hold['host']): Hold => ({
        cause,
        kernel,
        startMs,
        endMs,
        contendedMs: 0,
        host,
      });
      if (!before) {
        yield idle('host-late', firstMs ?? requestMs, requestMs, 'asleep');
        continue;
      }
      const between = { startMs: before.requestMs, endMs: requestMs };
      const resultMs =
        before.doneMs === null
          ? null
          : Math.max(
              before.doneMs,
              before.readBackMs !== null && before.readBackMs <= requestMs
                ? before.readBackMs
                : before.doneMs,
            );
      // Until its submit a thread is at work on the last request, handing an upload over, say.
      const freeMs = isServed(trace, kernel) ? before.requestMs : before.kernel.submitMs;
      const free = { startMs: freeMs, endMs: requestMs };
      const waited = resultMs !== null && resultMs <= requestMs;
      if (working(between) > lengthOf(between) / 2)
        yield idle('host-late', between.startMs, requestMs, 'work');
      // A driver that needs no flush has started the last kernel, so the delay falls on this one.
      else if (delaying({ startMs: before.kernel.endMs, endMs: requestMs }) > AT_ONCE_MS)
        yield idle('host-late', before.kernel.endMs, requestMs, 'unsubmitted');
      else if (waited && requestMs - resultMs <= AT_ONCE_MS)
        yield idle('host-sync', before.kernel.endMs, kernel.startMs, 'result');
      else if ([between, free].some((each) => isMostly(downloading, each)))
        yield idle('host-late', between.startMs, requestMs, 'copying');
      else if (lengthOf(free) - delaying(free) > AT_ONCE_MS)
        yield idle('host-late', freeMs, requestMs, 'asleep');
      else if (kernel.submit === undefined || kernel.submit !== before.kernel.submit)
        yield idle('launch-bound', before.kernel.endMs, kernel.startMs);
    }

    const requestsMs = inOrder.map(({ requestMs }) => requestMs);
    for (const { kind, startMs, endMs } of spansOf.get(thread) ?? []) {
      const { kernel } = at(inOrder, Math.max(0, bisectRight(requestsMs, startMs) - 1));
      const stretch = { kernel, startMs, endMs, contendedMs: busyWithin({ startMs, endMs }) };
      if (kind === 'permit') yield { ...stretch, cause: 'permit' };
      // Some OpenCL drivers start a kernel without its flush.
      if (kind === 'unsubmitted' && kernel.startMs > (startMs + endMs) / 2)
        yield { ...stretch, cause: 'host-late', host: kind };
      // The model's copies are bars, and have findings of their own.
      if (kind === 'upload' && !contentsOf(trace).hasLaunchCalls)
        yield { ...stretch, cause: 'host-sync', contendedMs: 0, host: kind };
    }
  }
}

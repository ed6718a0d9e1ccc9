import { greatest, rollup, sum } from 'd3';
import { coverageOf, lengthOf, union } from '../../base/intervals';
import { functionKeyOf, isWithin, siteOf } from '../../trace/call-sites';
import { isOfPage } from '../../trace/contents';
import { programApiOf } from '../../trace/program-api';
import type { HostSpan, Trace } from '../../trace/trace';
import { isValue } from '../delays/copies';
import { type Delay, delayOf } from '../delays/delay';
import { hostWaitsOf, waitIn } from '../delays/host-waits';
import { AT_ONCE_MS, type Turnaround } from '../delays/turnaround';
import type { FixKind } from '../fixes/fix';
import type { Rewrite } from '../replay/program';
import { copyIn, editSteps } from '../replay/step-edits';
import type { CauseRules, Evidence, Finding } from './cause';

// The host waits for the GPU before it sends more, so the queue runs dry.

/** The size of these operators' results depends on the data, so PyTorch reads it back. */
const READS_SIZE = /^aten::(nonzero|masked_select|_?unique\w*|repeat_interleave|bincount)$/;

/** With less work than this between its waits, a page can wait less often and still not stutter. */
const SHORTEST_TURN_MS = 2;

/** A thread of an experiment that asked for its next kernel as soon as it had the last one's result. */
export function awaitedResult({
  before,
  next: { kernel, requestMs },
  downloading,
}: Turnaround): Delay | undefined {
  const { doneMs, readBackMs } = before;
  if (doneMs === null) return;
  // A thread that goes on before that kernel's download has arrived did not wait for it.
  if (downloading({ startMs: requestMs, endMs: Math.max(requestMs, readBackMs ?? 0) }) > 0) return;
  const resultMs =
    readBackMs !== null && readBackMs <= requestMs ? Math.max(doneMs, readBackMs) : doneMs;
  if (resultMs <= requestMs && requestMs - resultMs <= AT_ONCE_MS)
    return delayOf('host-sync', kernel, { startMs: before.kernel.endMs, endMs: kernel.startMs });
}

/** Waits are dropped, values are set before the first launch, and results are read in one go after the last. */
const waitOnce: Rewrite = (program, isMeant) => {
  const fixed = editSteps(program, 'host-sync', (step, later) => {
    const [wait, copy] = [waitIn(program.trace, step.call), copyIn(step)];
    if (!step.call || (wait && wait.cause !== 'host-sync') || !isMeant(step.call.stack))
      return step;
    if (step.role === 'wait') return null;
    if (copy?.direction && isValue(copy) && (wait || copy.direction === 'out')) {
      if (copy.direction === 'out') later.splice(0, 1, step);
      return null;
    }
    return step.work.length > 0 && step.awaits.length > 0
      ? { ...step, awaits: [], restMs: 0 }
      : step;
  });
  const blocking = new Set(
    program.sequences.flat().flatMap(({ call, awaits }) => (awaits.length > 0 ? [call] : [])),
  );
  return {
    ...fixed,
    delays: fixed.delays.filter(({ span }) => span && blocking.has(span)),
  };
};

function fixForWait(call: HostSpan | undefined, trace: Trace): FixKind | undefined {
  if (isWithin(siteOf(trace, call?.stack), READS_SIZE)) return 'read-sizes-once';
  const { copy } = waitIn(trace, call) ?? {};
  return copy?.direction === 'in' && isValue(copy) ? 'upload-once' : undefined;
}

function fixFor({ delays }: Finding, trace: Trace): FixKind | undefined {
  if (hostWaitsOf(trace).launchesBlock && programApiOf(trace).runtime !== 'opencl')
    return 'no-launch-blocking';
  const msByFix = rollup(
    delays,
    (same) => sum(same, lengthOf),
    ({ span }) => fixForWait(span, trace),
  );
  return greatest(msByFix, ([, ms]) => ms)?.[0];
}

/** A page that animates beside its compute has to wait every few milliseconds, or its frames would. */
function makesWayForFrames(delays: Delay[], { repetition: { spans }, metrics }: Evidence): boolean {
  const animatedMs = coverageOf(union(spans.filter(({ kind }) => kind === 'frame')));
  const waits = new Set(delays.map(({ span }) => span));
  const ofFrames = new Set(spans.flatMap(({ id, inFrame }) => (inFrame ? id : [])));
  const beside = delays.filter(({ activity }) => !ofFrames.has(activity.launch ?? -1));
  return (
    sum(beside, animatedMs) > sum(delays, lengthOf) / 2 &&
    metrics.busyMs / waits.size > SHORTEST_TURN_MS
  );
}

export const hostSync: CauseRules = {
  isPattern: (delays, evidence) =>
    !isOfPage(evidence.trace) || !makesWayForFrames(delays, evidence),
  pageFix: 'wait-once',
  isStated: () => true,
  // Launches that block are a setting, and no place in the code.
  atFault: (delays, trace) => (hostWaitsOf(trace).launchesBlock ? [] : delays),
  placeOf: (site, trace) =>
    hostWaitsOf(trace).launchesBlock || !(site.own || site.operator)
      ? undefined
      : `${functionKeyOf(site)} ${site.operator}`,
  fixFor,
  reruns: ({ eachGroup, service }) => [
    eachGroup('queue-ahead', ({ transfers, copyMode }) => ({
      pacing: 'queue-ahead',
      copyMode: transfers === 'both' && copyMode === 'blocking' && !service ? 'async' : copyMode,
    })),
  ],
  replays: [{ kind: 'wait-once', rewrite: waitOnce }],
};

import { range } from 'd3';
import { at, valueAt } from '../../base/lookup';
import type { GpuSettings, ModelledGpu } from '../../experiment/gpu-settings';
import type { Plan, PlannedKernel } from '../../plan/plan';
import { tracedThreads } from '../../plan/plan';
import { nameOfQueue } from '../../plan/queue-name';
import { describeBaseline } from '../../trace/baseline';
import { asOneJob } from '../../trace/jobs';
import { numbered, type PlainActivity } from '../../trace/numbering';
import type { Baseline, Kernel, Trace } from '../../trace/trace';
import type { Command, KernelCommand } from './commands';
import { CopyCommand, EventWait } from './commands';
import type { Host } from './host';
import { blocksOf, residentBlocks, soloMs } from './kernel-cost';
import type { Machine } from './machine';
import { isOldFit, nameOf } from './profiles';
import { snap } from './simulation';

/** The events on a machine that has run a Plan, and where each command stands among them. */
export function repetitionOf(plan: Plan, machine: Machine, host: Host) {
  const { settings } = machine;
  const startOf = (kernel: KernelCommand) =>
    settings.barStart === 'reached' ? kernel.reachedMs : kernel.startMs;
  const launched = [...host.book.launched].sort(([a], [b]) => startOf(a) - startOf(b));
  const copies = machine.commands.filter((command) => command instanceof CopyCommand);
  const ids = new Map<Command, ['kernels' | 'copies', number]>();
  for (const [index, [kernel]] of launched.entries()) ids.set(kernel, ['kernels', index]);
  for (const [index, copy] of copies.entries()) ids.set(copy, ['copies', index]);
  const idOf = (command: Command): ['kernels' | 'copies', number] =>
    command instanceof EventWait ? idOf(command.awaited) : valueAt(ids, command);

  const kernels = launched.map(
    ([kernel, { baseline, jobs }]): PlainActivity<Kernel> => ({
      ...asOneJob(
        jobs,
        kernel.stream.thread,
        null,
        baseline !== null && at(plan.kernels, baseline).passes !== 'each',
      ),
      queue: kernel.stream.index,
      baseline,
      submitMs: kernel.submitMs,
      submit: kernel.submit,
      startMs: startOf(kernel),
      endMs: kernel.endMs,
      steps: kernel.steps.map(({ reason, ...step }) => ({
        ...step,
        reason:
          reason && 'behind' in reason
            ? { kind: reason.kind, behind: idOf(reason.behind) }
            : reason,
      })),
    }),
  );

  const repetition = numbered({
    complete: true,
    kernels,
    spans: host.spans,
    copies: copies.map(({ label, stream, startMs, endMs, direction, isPageable }) => ({
      label,
      thread: stream.thread,
      queue: stream.index,
      startMs,
      endMs,
      direction,
      ...(isPageable && { isPageable }),
    })),
  });
  return { repetition, idOf };
}

/** What happened on a machine that has run a Plan. */
export function traceOf(
  plan: Plan,
  machine: Machine,
  host: Host,
  gpu: ModelledGpu,
): Omit<Trace, 'point'> {
  const { settings, streams } = machine;
  const hasSeveralGpus = settings.gpus > 1;
  const { repetition, idOf } = repetitionOf(plan, machine, host);

  return {
    origin: { kind: 'model', backend: 'model' },
    adapters: range(settings.gpus).map((index) => ({
      name: hasSeveralGpus ? `${nameOf(gpu)} (GPU ${index})` : nameOf(gpu),
      software: false,
    })),
    threads: tracedThreads(plan),
    queues: streams.map(({ index, thread, gpu: adapter, context }) => ({
      label: `${hasSeveralGpus ? `GPU ${adapter} ` : ''}${nameOfQueue(plan, index, 'stream')}`,
      thread,
      adapter,
      context,
    })),
    baselines: plan.kernels.map((kernel) => baselineOf(kernel, settings)),
    clock: { kind: 'gpu', resolutionMs: 0, uncertaintyMs: 0, shared: true },
    repetitions: [repetition],
    placement: {
      units: settings.units,
      unitThreads: settings.unitThreads,
      keptUntilMs: machine.blockLog.keptUntilMs,
      blocks: machine.blockLog.runs.map(({ kernel, unit, count, startMs, endMs, isResumed }) => ({
        unit,
        count,
        startMs,
        endMs,
        isResumed,
        kernel: idOf(kernel)[1],
        threads: kernel.blocks.threads,
      })),
    },
    notices: [
      ...plan.notices,
      ...(plan.animates ? [{ kind: 'no-frames' } as const] : []),
      ...(isOldFit(gpu) ? [{ kind: 'old-fit' } as const] : []),
    ],
  };
}

function baselineOf(kernel: PlannedKernel, settings: GpuSettings): Baseline {
  const blocks = blocksOf(kernel, settings);
  const shape = { workgroupSize: blocks.threads, workgroupBytes: blocks.sharedBytes };
  return {
    ...describeBaseline(kernel.label, kernel),
    samplesMs: [snap(soloMs(blocks, settings))],
    occupancy: { ...shape, resident: residentBlocks(blocks, settings), launched: 0, tickets: [] },
  };
}

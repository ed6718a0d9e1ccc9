import { at, valueAt } from '../../base/lookup';
import { shapeOf } from '../../kernels';
import type { Dispatch, Job, OperationOf, Plan } from '../../plan/plan';
import { kernelIn, keyOf, labelOf } from '../../plan/plan';
import type { TraceJob } from '../../trace/trace';
import { type Blocks, type CopyCommand, KernelCommand } from './commands';
import { blocksOf, soloMs } from './kernel-cost';
import type { Machine } from './machine';
import { snap } from './simulation';

/** The jobs that a Plan's threads have asked for, and the kernels that run them. */
export class JobBook {
  readonly launched = new Map<KernelCommand, { baseline: number | null; jobs: TraceJob[] }>();
  private readonly jobs = new Map<number, TraceJob>();
  /** By a dispatch's kernel and number of jobs. */
  private readonly costed = new Map<string, Blocks>();

  constructor(
    private readonly machine: Machine,
    private readonly plan: Plan,
  ) {}

  request(thread: number, job: Job): void {
    this.jobs.set(
      keyOf(job),
      this.requested(labelOf(this.plan, job), thread, this.blocksOf([job])),
    );
  }

  traced = (jobs: Job[]) => jobs.map((job) => valueAt(this.jobs, keyOf(job)));

  jobsIn = (kernel: KernelCommand) => valueAt(this.launched, kernel).jobs;

  kernelFor(queue: number, dispatch: Dispatch): KernelCommand {
    const kernel = new KernelCommand(at(this.machine.streams, queue), this.blocksOf(dispatch));
    this.launched.set(kernel, { baseline: at(dispatch, 0).kernel, jobs: this.traced(dispatch) });
    return kernel;
  }

  /** A script's kernel, which is asked for as it is launched. */
  timerFor(thread: number, { queue, kernel: timer }: OperationOf<'launch-timer'>): KernelCommand {
    const blocks = {
      count: timer.blocks,
      threads: timer.blockThreads,
      sharedBytes: timer.sharedBytes,
      registers: 0,
      load: timer.blockThreads,
      coldFactor: 1,
      ms: timer.blockMs,
      overheadMs: 0,
      isFixedDuration: true,
    };
    const kernel = new KernelCommand(at(this.machine.streams, queue), blocks);
    this.launched.set(kernel, {
      baseline: null,
      jobs: [this.requested(timer.label, thread, blocks)],
    });
    return kernel;
  }

  copiedBytes(jobs: Job[], direction: CopyCommand['direction']): number {
    const kernel = kernelIn(this.plan.kernels, jobs);
    const { inputWords, outputWords } = shapeOf(kernel);
    const words =
      direction === 'in' ? kernel.uploads && inputWords : kernel.downloads && outputWords;
    return 4 * jobs.length * (words || 0);
  }

  private blocksOf(jobs: Dispatch): Blocks {
    const key = `${at(jobs, 0).kernel} ${jobs.length}`;
    const blocks = this.costed.get(key) ?? this.cost(jobs);
    this.costed.set(key, blocks);
    return blocks;
  }

  /** The dispatches of one pass are taken to run one after another, as on an H200. */
  private cost(jobs: Dispatch): Blocks {
    const kernel = kernelIn(this.plan.kernels, jobs);
    if (kernel.passes === 'each') return blocksOf(kernel, this.machine.settings, jobs.length);
    const blocks = blocksOf(kernel, this.machine.settings);
    return { ...blocks, ms: blocks.ms * jobs.length, overheadMs: blocks.overheadMs * jobs.length };
  }

  private requested(label: string, thread: number, blocks: Blocks): TraceJob {
    const { nowMs, settings } = this.machine;
    return {
      label,
      thread,
      requestMs: nowMs,
      doneMs: null,
      readBackMs: null,
      soloMs: snap(soloMs(blocks, settings)),
      verified: null,
    };
  }
}

import { availableParallelism } from 'node:os';
import { range } from 'd3';
import { at, valueAt } from '../../../base/lookup';
import { requirePort } from '../../../code/kernels';
import { LIMITS } from '../../../experiment/limits';
import type { SizedKernel } from '../../../kernels';
import { shapeOf } from '../../../kernels';
import { randomSeed } from '../../../kernels/job-data';
import { checkSample, SAMPLE_WORDS } from '../../../kernels/output-check';
import type { KernelSpec } from '../../../kernels/schema';
import type { WorkgroupShape } from '../../../kernels/shader';
import type { PlannedKernel } from '../../../plan/plan';
import type { StampedPass } from '../../../trace/clock-alignment';
import type { Ping, SoloRun, SoloSize } from '../../measuring/records';
import { now } from '../../measuring/thread/clock';
import type { ThreadGpu } from '../../measuring/thread/host-thread';
import { dispatchesIn, TINY_KERNEL } from '../../measuring/thread/host-thread';
import { meanPass } from '../../measuring/thread/mean-pass';
import type { ThreadPlan, ThreadQueues } from '../../measuring/thread/thread-plan';
import { readTickets } from '../../measuring/tickets';
import type { Context, DeviceMemory, Handle, KernelSource, NativeDevice, Queue } from '../driver';
import { sourceOf } from '../kernels/source';
import { DispatchBook } from './dispatch-book';
import type { BufferNeeds, CompiledKernel } from './job-buffers';
import { JobBuffers } from './job-buffers';
import type { Poller } from './poller';
import { Resources } from './resources';
import { NativeRound, spanOf } from './round';

const TICKET_HEADER_WORDS = 2;
/** Slots beyond the Plan's may take this much. A slot that is used again costs one more launch. */
const SPARE_WORDS = 2 ** 20;

const needsAlone = (kernel: SizedKernel, jobs: number): BufferNeeds => ({
  ...kernel,
  streamSeed: 0,
  uploads: false,
  downloads: false,
  hostMemory: 'pageable',
  passes: 'each',
  jobsInFlight: jobs,
  jobsPerDispatch: jobs,
});

/** A CUDA or OpenCL context as one thread has it open. */
export class NativeGpu implements ThreadGpu {
  private readonly kernels = new Map<Handle, Omit<CompiledKernel, 'block'>>();

  constructor(
    private readonly context: Context,
    private readonly device: NativeDevice,
    private readonly build: (source: KernelSource) => Promise<Handle>,
    private readonly poller: Poller,
  ) {}

  /** Makes this the thread's GPU. */
  enter(): void {
    this.context.makeCurrent?.();
    this.poller.spins = !this.device.software;
  }

  ping(count: number): Promise<Ping[]> {
    return this.withKernel(needsAlone(TINY_KERNEL, 1), async (buffers, queue) => {
      const pings: Ping[] = [];
      while (pings.length < Math.max(3, count))
        pings.push({ ...(await this.time(buffers, queue, [0], 1)), wasPolled: false });
      return pings;
    });
  }

  tryAlone(kernel: SizedKernel, size: SoloSize, runs: number): Promise<SoloRun[]> {
    return this.withKernel(needsAlone(kernel, size.jobs), async (buffers, queue, resources) => {
      const samples = resources.allocate(size.jobs * SAMPLE_WORDS);
      const done = [];
      while (done.length < runs)
        done.push(await this.runAlone(buffers, queue, resources, samples, size));
      return done;
    });
  }

  async drawTickets(
    { workgroupSize, workgroupBytes }: WorkgroupShape,
    workgroups: number,
    iterations: number,
  ) {
    const { drawTickets: kernel } = await this.compiled(TINY_KERNEL.spec);
    const resources = new Resources(this.context);
    try {
      const [queue, words] = [resources.openQueue(), TICKET_HEADER_WORDS + 2 * workgroups];
      const [device, host] = [resources.allocate(words), resources.allocateHost(words, 'pageable')];
      queue.copy({ direction: 'in', device, deviceWord: 0, host, hostWord: 0, words });
      const shape = { block: [workgroupSize], reservedBytes: workgroupBytes };
      queue.launch({
        kernel,
        grid: [workgroups, 1, 1],
        ...shape,
        buffers: [device],
        values: [BigInt(iterations)],
      });
      return readTickets(resources.read(queue, device, words).subarray(TICKET_HEADER_WORDS));
    } finally {
      resources.free();
    }
  }

  async load(plan: ThreadPlan): Promise<ThreadQueues> {
    const own = [...new Set(plan.queues.flatMap(({ kernels }) => kernels))];
    const compiled = await Promise.all(
      own.map((kernel) => this.compiled(at(plan.kernels, kernel).spec)),
    );
    const listed = plan.program.kind === 'list' ? dispatchesIn(plan.program).flat().length : null;
    this.poller.spins = !this.device.software && plan.threadCount < availableParallelism();
    const resources = new Resources(this.context);
    try {
      const queues = new Map(
        plan.queues.map(({ index, stream }) => [
          index,
          resources.openQueue(this.device.streams.includes(stream) ? stream : 'normal'),
        ]),
      );
      const first = valueAt(queues, at(plan.queues, 0).index);
      const buffers = new Map(
        own.map((kernel, position) => {
          const needs = withSpareSlots(at(plan.kernels, kernel), listed);
          return [kernel, new JobBuffers(resources, first, at(compiled, position), needs)];
        }),
      );
      for (const each of buffers.values()) each.warmUp(first);
      const tiny = new JobBuffers(
        resources,
        first,
        await this.compiled(TINY_KERNEL.spec),
        needsAlone(TINY_KERNEL, 1),
      );
      // Drivers also set a queue up at its first use.
      for (const queue of queues.values()) tiny.warmUp(queue);
      const samples = resources.allocate(SAMPLE_WORDS * (listed ?? LIMITS.kernelsPerRepetition));
      return {
        prime: async (dispatches, journal) => {
          this.forget([tiny, ...buffers.values()]);
          this.context.anchor?.(
            first,
            at(tiny.launch(first, tiny.prepare(at(tiny.slots, 0), [0])), 0),
          );
          const book = new DispatchBook({ plan, resources, buffers, samples }, journal);
          // What can be worked out now is not paid for between a kernel's end and the next launch.
          for (const jobs of dispatches) book.bind(jobs);
          return new NativeRound(
            book,
            queues,
            this.context.hasFlush,
            plan.threadCount > 1 || queues.size > 1,
            this.poller,
            journal,
            resources.freed,
          );
        },
        runAlone: (kernel, passes) =>
          this.runAlone(valueAt(buffers, kernel), first, resources, samples, { jobs: 1, passes }),
        destroy: () => resources.free(),
      };
    } catch (error) {
      resources.free();
      throw error;
    }
  }

  async settle(): Promise<void> {
    this.poller.clear();
    this.context.check?.();
  }

  async compiled(spec: KernelSpec): Promise<CompiledKernel> {
    const program = await this.build(sourceOf(spec));
    const named = (name: string) => this.context.kernel(program, name);
    const kernels = this.kernels.get(program) ?? {
      work: named('work'),
      keepSample: named('keep_sample'),
      drawTickets: named('draw_tickets'),
    };
    this.kernels.set(program, kernels);
    return { ...kernels, block: requirePort(spec, 'CUDA or OpenCL').block };
  }

  /** A queue of its own for each use, as one that stayed open might take up a hardware queue. */
  private async withKernel<Result>(
    needs: BufferNeeds,
    use: (buffers: JobBuffers, queue: Queue, resources: Resources) => Promise<Result>,
  ): Promise<Result> {
    const kernel = await this.compiled(needs.spec);
    const resources = new Resources(this.context);
    try {
      const queue = resources.openQueue();
      const buffers = new JobBuffers(resources, queue, kernel, needs);
      buffers.warmUp(queue);
      return await use(buffers, queue, resources);
    } finally {
      resources.free();
    }
  }

  private forget(buffers: JobBuffers[]): void {
    this.context.recycle();
    for (const each of buffers) each.reset();
  }

  private async time(
    buffers: JobBuffers,
    queue: Queue,
    seeds: number[],
    passes: number,
  ): Promise<StampedPass> {
    const prepared = buffers.prepare(at(buffers.slots, 0), seeds);
    const submitMs = now();
    const launched = range(passes).map(() => buffers.launch(queue, prepared));
    const { isDone } = queue.mark();
    queue.flush();
    const doneMs = await this.poller.until(queue, isDone);
    return meanPass(
      launched.map((commands) => ({ queue: 0, submitMs, doneMs, ...spanOf(commands) })),
    );
  }

  /** Runs one dispatch of `jobs` jobs by itself, and checks it. */
  private async runAlone(
    buffers: JobBuffers,
    queue: Queue,
    resources: Resources,
    samples: DeviceMemory,
    { jobs, passes }: SoloSize,
  ): Promise<SoloRun> {
    this.forget([buffers]);
    const [slot, seeds] = [at(buffers.slots, 0), range(jobs).map(randomSeed)];
    buffers.copy(queue, slot, 'in', seeds, false);
    queue.finish();
    const pass = await this.time(buffers, queue, seeds, passes);
    const lengths = seeds.map((seed, member) =>
      buffers.keepSample(queue, slot, member, seed, samples, member * SAMPLE_WORDS),
    );
    const words = resources.read(queue, samples, jobs * SAMPLE_WORDS);
    const { needs } = buffers;
    const verified = seeds.every((seed, member) => {
      const sample = words.subarray(member * SAMPLE_WORDS).subarray(0, lengths[member]);
      return checkSample(needs, needs.streamSeed, seed, sample);
    });
    return { ...pass, verified };
  }
}

function withSpareSlots(kernel: PlannedKernel, jobs: number | null): PlannedKernel {
  if (jobs === null || kernel.downloads) return kernel;
  const affordable = Math.floor(SPARE_WORDS / shapeOf(kernel).outputWords);
  return { ...kernel, jobsInFlight: Math.max(kernel.jobsInFlight, Math.min(jobs, affordable)) };
}

import { group, range } from 'd3';
import { InputError } from '../../base/errors';
import { counted, formatNumber } from '../../base/format';
import { at, valueAt } from '../../base/lookup';
import type { GpuSettings } from '../../experiment/gpu-settings';
import { LIMITS } from '../../experiment/limits';
import { adapterChoiceSchema } from '../../experiment/schema';
import type { Layout, PlannedQueue } from '../../plan/plan';
import { BlockLog } from './block-log';
import { type Command, CopyCommand, KernelCommand, type Stream } from './commands';
import { Context } from './context';
import { Driver, msToMove } from './driver';
import { EventLoop } from './event-loop';
import { Gpu } from './gpu';
import { residentBlocks } from './kernel-cost';
import { OneAtATime } from './locks';
import { type Process, type Signal, Simulation } from './simulation';
import type { RunningBlocks } from './unit';

/** The modelled computer, as its host threads see it: streams to launch into, and a clock. */
export class Machine {
  readonly simulation = new Simulation();
  /** One for each of the Plan's queues. */
  readonly streams: Stream[];
  /** Each thread's CPU time. */
  readonly cores: OneAtATime[];
  readonly loops: EventLoop[];
  readonly commands: Command[] = [];
  readonly blockLog = new BlockLog();
  private readonly gpus: Gpu[];
  private readonly contexts = new Map<Stream, Context>();
  private readonly drivers = new Map<Stream, Driver>();
  /** By thread. */
  private readonly calls: Map<number, number>;
  private launched = { kernels: 0, blocks: 0 };

  constructor(
    readonly settings: GpuSettings,
    { threads, queues, hasMps }: Layout,
  ) {
    this.gpus = range(settings.gpus).map(
      (gpu) =>
        new Gpu(settings, this.simulation, ({ index }, running) =>
          this.keepBlockRun(gpu * settings.units + index, running),
        ),
    );
    this.calls = new Map(threads.map((_, thread) => [thread, 0]));
    this.cores = threads.map(() => new OneAtATime(this.simulation));
    this.loops = threads.map(() => new EventLoop());
    const areJoined = hasMps || settings.contexts === 'together';
    const ownerOf = (thread: number) =>
      settings.contexts === 'per-thread' ? thread : at(threads, thread).context;
    this.streams = queues.map(({ thread, processor, stream: kind }, index) => ({
      index,
      thread,
      kind,
      gpu: this.gpuFor(processor, at(threads, thread).label),
      context: areJoined ? 0 : ownerOf(thread),
      clock: this.simulation,
      core: at(this.cores, thread),
      loop: at(this.loops, thread),
      submits: 0,
      unflushed: [],
      accepted: [],
    }));
    const contextOf = ({ gpu, context }: Stream) => `${gpu}/${context}`;
    for (const sharers of group(this.streams, contextOf).values()) {
      const context = new Context(at(this.gpus, at(sharers, 0).gpu));
      for (const stream of sharers) this.contexts.set(stream, context);
    }
    // A browser has one driver, whatever its threads stand for.
    const driverOf = ({ thread }: Stream) =>
      settings.api === 'webgpu' || at(threads, thread).context;
    for (const sharers of group(this.streams, driverOf).values()) {
      const driver = new Driver(settings, this.simulation);
      for (const stream of sharers) this.drivers.set(stream, driver);
    }
  }

  get nowMs(): number {
    return this.simulation.nowMs;
  }

  /** One submit of commands that share a stream. */
  *submit(commands: Command[]): Process {
    const [first] = commands;
    if (!first) return;
    for (const command of commands) {
      this.count(command);
      command.submitMs = this.nowMs;
      command.submit = first.stream.submits;
      command.note('stream', {
        kind: this.settings.flush === 'at-wait' ? 'unflushed' : 'in-transit',
      });
      this.commands.push(command);
    }
    if (commands.some((command) => command instanceof KernelCommand)) first.stream.submits++;
    const { stream } = first;
    const driver = valueAt(this.drivers, stream);
    const { api, flush, kernelCostMs } = this.settings;
    for (const command of commands) {
      yield command === first ? this.call(first) : driver.call(stream, kernelCostMs);
      stream.unflushed.push(command);
      // Only a browser has a submit that is one call.
      if (flush === 'at-submit' && (api !== 'webgpu' || command === commands.at(-1)))
        this.flush(stream);
    }
  }

  /** How long a queue's thread takes from now to record an event. */
  recordMs(queue: number): number {
    const stream = at(this.streams, queue);
    return valueAt(this.drivers, stream).call(stream, this.settings.eventCostMs);
  }

  noteWait(stream: Stream, awaited: Signal | null, spins: boolean): void {
    valueAt(this.drivers, stream).noteWait(stream, awaited, spins);
  }

  run(): void {
    this.simulation.run(() => {
      for (const gpu of this.gpus) gpu.settle();
    });
    if (this.commands.some(({ endMs }) => Number.isNaN(endMs)))
      throw new Error('The model left work unfinished.');
  }

  /** Sends what the driver holds. A thread does this before it waits, or the wait might never end. */
  flush(stream: Stream): void {
    const commands = stream.unflushed.splice(0);
    if (commands.length === 0) return;
    for (const command of commands) command.note('stream', { kind: 'in-transit' });
    valueAt(this.drivers, stream).send(stream, commands, () => {
      for (const command of commands) valueAt(this.contexts, stream).receive(command);
    });
  }

  /** How long from now the call that submits this command returns. */
  private call(command: Command): number {
    const { submitCostMs, copyCostMs, eventCostMs, firstCallMs, threadCopyGbPerSecond } =
      this.settings;
    const { stream } = command;
    const earlier = valueAt(this.calls, stream.thread);
    this.calls.set(stream.thread, earlier + 1);
    const call = (ms: number, copyingMs = 0) =>
      valueAt(this.drivers, stream).call(stream, ms, firstCallMs / 2 ** earlier + copyingMs);
    if (!(command instanceof CopyCommand)) return call(submitCostMs);
    if (command.bytes === 0) return call(eventCostMs);
    const handedBytes = command.direction === 'in' ? command.bytes : 0;
    return call(submitCostMs + copyCostMs, msToMove(handedBytes, threadCopyGbPerSecond));
  }

  private gpuFor(processor: PlannedQueue['processor'], thread: string): number {
    const { gpus } = this.settings;
    if (processor === 'cpu') throw new InputError('The model is of GPUs, and has no CPU workers.');
    if (typeof processor === 'string')
      return Math.min(gpus - 1, adapterChoiceSchema.options.indexOf(processor));
    if (processor < gpus) return processor;
    throw new InputError(
      `${thread} asks for GPU ${processor}, and the profile has ${counted(gpus, 'GPU')} (they count from 0).`,
    );
  }

  private keepBlockRun(unit: number, { kernel, count, sinceMs, isResumed }: RunningBlocks): void {
    this.blockLog.add({ kernel, unit, count, startMs: sinceMs, endMs: this.nowMs, isResumed });
  }

  private count(command: Command): void {
    if (!(command instanceof KernelCommand)) return;
    residentBlocks(command.blocks, this.settings);
    this.launched.blocks += command.blocks.count;
    const limits = [
      [++this.launched.kernels, LIMITS.kernelsPerRepetition, 'kernels'],
      [this.launched.blocks, LIMITS.modelledBlocks, 'blocks'],
    ] as const;
    for (const [count, limit, what] of limits) {
      if (count > limit)
        throw new InputError(
          `The model takes at most ${formatNumber(limit)} ${what}, and this has more.`,
        );
    }
  }
}

import { at, valueAt } from '../../base/lookup';
import type { Job, Operation, OperationOf, Plan } from '../../plan/plan';
import { kernelIn } from '../../plan/plan';
import type { ThreadView } from '../../plan/service';
import { unfold } from '../../plan/unfold';
import type { Unnumbered } from '../../trace/numbering';
import type { HostSpan, TraceJob } from '../../trace/trace';
import type { Command, KernelCommand, Stream } from './commands';
import { CopyCommand, EventWait } from './commands';
import { msToMove } from './driver';
import type { EventLoop } from './event-loop';
import { JobBook } from './job-book';
import { Barrier, Semaphore } from './locks';
import type { Machine } from './machine';
import { commandFor } from './replay/coarse-gpu';
import type { Process } from './simulation';
import { Signal } from './simulation';

interface ThreadState extends ThreadView {
  index: number;
  streams: Stream[];
  loop: EventLoop;
  events: Map<number, Signal>;
  /** For each record and copy operation, the command whose end fires its event. */
  marks: Map<number, Command>;
  /** Launched, and not flushed yet. */
  encoded: KernelCommand[];
  called: Signal;
}

/** Runs a Plan's threads on a machine. The jobs' times fill in as the machine runs. */
export class Host {
  readonly book: JobBook;
  readonly spans: Unnumbered<HostSpan>[] = [];
  /** A replayed trace's work, by its key. */
  readonly replayed = new Map<number, Command>();
  private readonly lastFlushed = new Map<number, Command>();
  /** For each queue, the jobs that have been launched since its last event. */
  private readonly unrecorded: Map<number, TraceJob[]>;
  private readonly threads: ThreadState[];
  private readonly semaphore: Semaphore;
  private readonly barrier: Barrier;

  constructor(
    private readonly machine: Machine,
    private readonly plan: Plan,
  ) {
    this.book = new JobBook(machine, plan);
    this.unrecorded = new Map(plan.queues.map((_, queue) => [queue, []]));
    this.semaphore = new Semaphore(plan.permits);
    this.barrier = new Barrier(plan.threads.length);
    this.threads = plan.programs.map((program, index) => {
      const streams = machine.streams.filter(({ thread }) => thread === index);
      const thread = {
        index,
        streams,
        loop: at(machine.loops, index),
        events: new Map(),
        marks: new Map(),
        encoded: [],
        called: new Signal(),
        inbox: [],
        now: () => machine.nowMs,
      };
      machine.simulation.spawn(
        thread.loop.run(this.run(thread, unfold(program, plan.kernels, thread))),
      );
      return thread;
    });
  }

  private *run(thread: ThreadState, operations: Iterable<Operation>): Process {
    for (const operation of operations) yield* this.perform(thread, operation);
  }

  /** Returns what the thread then sleeps or waits for. */
  private perform(
    thread: ThreadState,
    operation: Operation,
  ): Iterable<number | Signal, void, void> {
    const { machine } = this;
    const fires = (signal: Signal) => thread.events.set(operation.id, signal);
    switch (operation.kind) {
      case 'pause':
        return thread.loop.await(operation.ms - (operation.from === 'release' ? machine.nowMs : 0));
      case 'work':
        return thread.loop.await(operation.ms);
      case 'request':
        for (const job of operation.jobs) this.book.request(thread.index, job);
        return [];
      case 'take-permit':
        return this.takePermit(thread);
      case 'return-permit':
        this.semaphore.release();
        return [];
      case 'launch':
        thread.encoded.push(
          ...operation.dispatches.map((jobs) => this.book.kernelFor(operation.queue, jobs)),
        );
        return [];
      case 'flush':
        return this.flush(thread, operation.queue);
      case 'record':
        return this.record(thread, operation);
      case 'copy':
        return this.copy(thread, operation);
      case 'queue-wait': {
        const stream = at(machine.streams, operation.queue);
        const awaited = valueAt(thread.marks, operation.event);
        // OpenCL requires this flush. Without it, the awaited work might never be sent.
        machine.flush(awaited.stream);
        return machine.submit([new EventWait(stream, awaited)]);
      }
      case 'wait':
        return this.wait(thread, operation);
      case 'callback':
        fires(machine.simulation.spawn(this.after(thread, operation)));
        return [];
      case 'span':
        return this.span(thread, operation);
      case 'call':
        fires(new Signal());
        return this.call(thread, operation);
      case 'listen': {
        const called = new Signal();
        thread.called = called;
        if (operation.untilMs !== null)
          machine.simulation.after(operation.untilMs - machine.nowMs, () => called.fire());
        return this.block(thread, called);
      }
      case 'reply':
        return this.reply(thread, operation);
      case 'launch-timer': {
        const commands = this.timerCommands(thread, operation);
        fires(at(commands, commands.length - 1).seenDone);
        return machine.submit(commands);
      }
      case 'launch-replayed':
        return this.launchReplayed(thread, operation);
      case 'barrier':
        return thread.loop.await(this.barrier.arrive());
      case 'leave-barrier':
        this.barrier.leave();
        return [];
    }
  }

  private *takePermit(thread: ThreadState): Process {
    yield* this.block(thread, this.semaphore.acquire());
    yield* thread.loop.await(this.machine.settings.permitMs);
  }

  private *call(thread: ThreadState, { id: event, jobs, service }: OperationOf<'call'>): Process {
    const { machine } = this;
    const receiver = at(this.threads, service);
    yield* this.post(thread, this.book.copiedBytes(jobs, 'in'), () =>
      receiver.loop.onceIdle(() => {
        receiver.inbox.push({ client: thread.index, event, arrivedMs: machine.nowMs, jobs });
        receiver.called.fire();
      }),
    );
  }

  private *reply(thread: ThreadState, { calls }: OperationOf<'reply'>): Process {
    for (const { client, event, jobs } of calls)
      yield* this.post(thread, this.book.copiedBytes(jobs, 'out'), () => {
        for (const job of this.book.traced(jobs)) job.doneMs = this.machine.nowMs;
        valueAt(at(this.threads, client).events, event).fire();
      });
  }

  /** Sends a message to another thread. A browser's threads share no memory, so the data is copied into it. */
  private *post({ index }: ThreadState, bytes: number, onArrival: () => void): Process {
    const { settings, cores, simulation } = this.machine;
    yield at(cores, index).take(settings.messageMs + msToMove(bytes, settings.messageGbPerSecond));
    simulation.after(settings.wakeMs, onArrival);
  }

  private *launchReplayed(
    { events }: ThreadState,
    { id, queue, work }: OperationOf<'launch-replayed'>,
  ): Process {
    const stream = at(this.machine.streams, queue);
    for (const key of work.after) {
      const awaited = this.replayed.get(key);
      if (awaited && awaited.stream !== stream && !awaited.ended.hasFired)
        yield* this.machine.submit([new EventWait(stream, awaited)]);
    }
    const command = commandFor(stream, work, this.machine.settings);
    this.replayed.set(work.key, command);
    events.set(id, command.seenDone);
    yield* this.machine.submit([command]);
  }

  private wait(thread: ThreadState, { event, spins }: OperationOf<'wait'>): Process {
    const signal = valueAt(thread.events, event);
    const blocked = this.block(thread, signal);
    for (const stream of thread.streams)
      this.machine.noteWait(stream, thread.marks.has(event) ? signal : null, !!spins);
    return blocked;
  }

  private block({ streams, loop }: ThreadState, signal: Signal): Process {
    for (const stream of streams) this.machine.flush(stream);
    return loop.await(signal);
  }

  private *record(thread: ThreadState, { id, queue }: OperationOf<'record'>): Process {
    const last = valueAt(this.lastFlushed, queue);
    const jobs = valueAt(this.unrecorded, queue).splice(0);
    yield this.machine.recordMs(queue);
    this.watch(thread, id, last);
    this.noteWhenSeen(last.seenDone, 'doneMs', thread, jobs);
  }

  private watch({ marks, events }: ThreadState, event: number, command: Command): void {
    command.isWatched = true;
    marks.set(event, command);
    events.set(event, command.seenDone);
  }

  /** A browser copies a dispatch at a time, and the native threads a job at a time. */
  private *copy(thread: ThreadState, operation: OperationOf<'copy'>): Process {
    const { machine } = this;
    const { api } = machine.settings;
    const { id, direction, dispatches } = operation;
    const parts = (api === 'webgpu' ? dispatches : dispatches.flat().map((job) => [job])).filter(
      (jobs) => this.book.copiedBytes(jobs, direction) > 0,
    );
    // With nothing to copy, the thread still waits for its stream.
    if (parts.length === 0) parts.push(at(dispatches, 0));
    for (const jobs of parts) {
      const copy = this.copyFor(thread, operation, jobs);
      if (jobs === parts.at(-1)) this.watch(thread, id, copy);
      yield* machine.submit([copy]);
      // CUDA stages a pageable copy within the call, so not even the thread's callbacks run meanwhile.
      if (api === 'cuda' && copy.isPageable && copy.bytes > 0) {
        for (const stream of thread.streams) machine.flush(stream);
        yield copy.seenDone;
      }
    }
  }

  private *after(thread: ThreadState, { event, operations }: OperationOf<'callback'>): Process {
    yield valueAt(thread.events, event);
    yield* thread.loop.run(this.run(thread, operations));
  }

  private *span(thread: ThreadState, { name, operations }: OperationOf<'span'>): Process {
    const startMs = this.machine.nowMs;
    yield* this.run(thread, operations);
    this.spans.push({ kind: name, thread: thread.index, startMs, endMs: this.machine.nowMs });
  }

  private flush(thread: ThreadState, queue: number): Process {
    const kernels = thread.encoded.filter(({ stream }) => stream.index === queue);
    thread.encoded = thread.encoded.filter(({ stream }) => stream.index !== queue);
    const last = at(kernels, kernels.length - 1);
    this.lastFlushed.set(queue, last);
    const jobs = kernels.flatMap(this.book.jobsIn);
    valueAt(this.unrecorded, queue).push(...jobs);
    return this.machine.submit(kernels);
  }

  /**
   * Notes when the thread sees its own jobs finish. Jobs that it runs for other threads get their
   * times from its reply.
   */
  private noteWhenSeen(
    seen: Signal,
    field: 'doneMs' | 'readBackMs',
    { index, loop }: ThreadState,
    jobs: TraceJob[],
  ): void {
    seen.onFire(() =>
      loop.onceIdle(() => {
        for (const job of jobs) if (job.thread === index) job[field] = this.machine.nowMs;
      }),
    );
  }

  private copyFor(
    thread: ThreadState,
    { queue, direction }: OperationOf<'copy'>,
    jobs: Job[],
  ): CopyCommand {
    const isPageable = kernelIn(this.plan.kernels, jobs).hostMemory === 'pageable';
    const label = `${at(this.plan.threads, thread.index).label}’s ${direction === 'in' ? 'upload' : 'download'}`;
    const copy = new CopyCommand(
      at(this.machine.streams, queue),
      label,
      direction,
      this.book.copiedBytes(jobs, direction),
      isPageable,
    );
    if (direction === 'out')
      this.noteWhenSeen(copy.seenDone, 'readBackMs', thread, this.book.traced(jobs));
    return copy;
  }

  private timerCommands(thread: ThreadState, operation: OperationOf<'launch-timer'>): Command[] {
    const [kernel, timer] = [this.book.timerFor(thread.index, operation), operation.kernel];
    const { stream } = kernel;
    this.noteWhenSeen(kernel.seenDone, 'doneMs', thread, this.book.jobsIn(kernel));
    const copy = (direction: 'in' | 'out', bytes: number) =>
      bytes > 0
        ? [new CopyCommand(stream, `${timer.label}’s copy ${direction}`, direction, bytes)]
        : [];
    return [...copy('in', timer.copyInBytes), kernel, ...copy('out', timer.copyOutBytes)];
  }
}

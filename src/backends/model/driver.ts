import type { GpuSettings } from '../../experiment/gpu-settings';
import type { Command, Stream } from './commands';
import { CopyCommand, EventWait } from './commands';
import { EventLine } from './event-line';
import { OneAtATime } from './locks';
import { Polling } from './polling';
import type { Process, Signal, Simulation } from './simulation';

/** A download of more than this needs a buffer made for it, where the driver stages copies. */
const SMALL_DOWNLOAD_BYTES = 65_536;
/** Contention stops growing at this many other threads, which is the most that were measured. */
const MOST_RIVALS = 7;

export const msToMove = (bytes: number, gbPerSecond: number) =>
  gbPerSecond === 0 ? 0 : bytes / gbPerSecond / 1e6;

/** What stands between the threads of a context, or of a browser, and the GPU. It does one thing at a time. */
export class Driver {
  private readonly work: OneAtATime;
  private readonly eventLine = new EventLine((command) => this.noteEnd(command));
  private readonly pollings = new Map<Stream, Polling>();
  /** The cores of the threads that were in a call when last seen. */
  private readonly callers = new Set<OneAtATime>();
  private lastCaller: number | null = null;

  constructor(
    private readonly settings: GpuSettings,
    private readonly simulation: Simulation,
  ) {
    this.work = new OneAtATime(simulation);
  }

  /** Keeps the stream's thread in a call that takes `ms` alone, and longer while others want the same locks. Says when it returns. */
  call({ core }: Stream, ms: number, unsharedMs = 0): number {
    const returnsInMs = core.take(
      unsharedMs + ms * (1 + this.settings.rivalShare * this.rivalsOf(core)),
    );
    this.callers.add(core);
    return returnsInMs;
  }

  /** How many other threads are in a call now. */
  private rivalsOf(own: OneAtATime): number {
    let rivals = 0;
    for (const core of this.callers) {
      if (!core.isBusy) this.callers.delete(core);
      else if (core !== own && ++rivals === MOST_RIVALS) break;
    }
    return rivals;
  }

  /** Takes a stream's commands, and hands them on. */
  send(stream: Stream, commands: Command[], handOn: () => void): void {
    this.simulation.after(this.settings.launchLatencyMs, () =>
      this.work.after(this.handOverMs(stream) + this.sendingMs(commands), () => {
        handOn();
        this.pollingOf(stream).noteCall();
      }),
    );
    for (const command of commands) {
      if (this.settings.eventOrder === 'as-launched') this.eventLine.join(command);
      else command.ended.onFire(() => this.noteEnd(command));
    }
  }

  /** The stream's thread waits for this event, or with null for a callback. */
  noteWait(stream: Stream, awaited: Signal | null, spins: boolean): void {
    this.eventLine.bypass(stream, awaited);
    if (spins) this.pollingOf(stream).spinFor(awaited);
  }

  private handOverMs({ thread }: Stream): number {
    const isAnother = this.lastCaller !== null && this.lastCaller !== thread;
    this.lastCaller = thread;
    return isAnother ? this.settings.handOverMs : 0;
  }

  private sendingMs(commands: Command[]): number {
    const { driverCallMs, downloadBufferMs, stagedUpGbPerSecond } = this.settings;
    const [first] = commands;
    if (!(first instanceof CopyCommand)) return driverCallMs;
    if (first.direction === 'in') return driverCallMs + msToMove(first.bytes, stagedUpGbPerSecond);
    return driverCallMs + (first.bytes > SMALL_DOWNLOAD_BYTES ? downloadBufferMs : 0);
  }

  private noteEnd(command: Command): void {
    if (command instanceof EventWait) return;
    const polling = this.pollingOf(command.stream);
    // The driver has taken an upload's data, and need not ask the GPU unless other work is before it.
    const isKnown =
      command instanceof CopyCommand && command.direction === 'in' && !polling.hasUnseen;
    if (this.settings.pollMs === 0 || isKnown) this.report(command);
    else polling.noteEnd(command);
  }

  private report(command: Command): void {
    const { noticeLagMs, rivalLagMs, stagedDownGbPerSecond, threadDownGbPerSecond } = this.settings;
    const bytes = command instanceof CopyCommand && command.direction === 'out' ? command.bytes : 0;
    const { core } = command.stream;
    const tell = () =>
      this.simulation.after(noticeLagMs + rivalLagMs * this.rivalsOf(core), () =>
        core.after(0, () => this.deliver(command, msToMove(bytes, threadDownGbPerSecond))),
      );
    const stagingMs = msToMove(bytes, stagedDownGbPerSecond);
    if (stagingMs > 0) this.work.after(stagingMs, tell);
    else tell();
  }

  /** A thread that has to take a download's data does so as a task of its own. */
  private deliver({ stream: { core, loop }, seenDone }: Command, takingMs: number): void {
    function* take(): Process {
      yield core.take(takingMs);
      seenDone.fire();
    }
    if (takingMs > 0) this.simulation.spawn(loop.runTask(take()));
    else seenDone.fire();
  }

  private pollingOf(stream: Stream): Polling {
    const polling =
      this.pollings.get(stream) ??
      new Polling(this.settings, this.simulation, (ended) =>
        this.work.after(0, () => {
          for (const command of ended.splice(0)) this.report(command);
        }),
      );
    this.pollings.set(stream, polling);
    return polling;
  }
}

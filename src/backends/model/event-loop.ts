import { Semaphore } from './locks';
import { type Process, Signal } from './simulation';

const NEXT_INSTANT_MS = 1e-6;

/** A thread runs its program and its callbacks one at a time, and hears of events only while all of them wait. */
export class EventLoop {
  private readonly turn = new Semaphore(1);
  private readonly tasks = new Semaphore(1);
  private idle: Signal | null = null;

  *run(process: Process): Process {
    yield* this.enter();
    yield* process;
    this.leave();
  }

  /** Runs as a browser's task does: only after the code that the last task has woken. */
  *runTask(process: Process): Process {
    yield this.tasks.acquire();
    yield* this.run(process);
    yield NEXT_INSTANT_MS;
    this.tasks.release();
  }

  /** Sleeps or waits, and lets the thread's other code run meanwhile. */
  *await(awaited: number | Signal): Process {
    if (typeof awaited === 'number' && awaited <= 0) return;
    this.leave();
    yield awaited;
    yield* this.enter();
  }

  onceIdle(act: () => void): void {
    if (this.idle) this.idle.onFire(act);
    else act();
  }

  private *enter(): Process {
    yield this.turn.acquire();
    this.idle = new Signal();
  }

  private leave(): void {
    this.idle?.fire();
    this.idle = null;
    this.turn.release();
  }
}

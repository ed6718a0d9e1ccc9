import { Signal, type Simulation, snap } from './simulation';

export class Semaphore {
  private readonly waiting: Signal[] = [];

  constructor(private permits: number) {}

  /** The signal fires once the caller holds a permit. */
  acquire(): Signal {
    const granted = new Signal();
    if (this.permits-- > 0) granted.fire();
    else this.waiting.push(granted);
    return granted;
  }

  release(): void {
    this.permits++;
    this.waiting.shift()?.fire();
  }
}

/** Threads wait here for each other. One that has left no longer counts. */
export class Barrier {
  private arrived = 0;
  private opened = new Signal();

  constructor(private parties: number) {}

  arrive(): Signal {
    const { opened } = this;
    this.arrived++;
    this.openIfFull();
    return opened;
  }

  leave(): void {
    this.parties--;
    this.openIfFull();
  }

  private openIfFull(): void {
    if (this.arrived < this.parties) return;
    this.opened.fire();
    this.opened = new Signal();
    this.arrived = 0;
  }
}

/** Does the work that it is given in order, one piece at a time. */
export class OneAtATime {
  private freeAtMs = 0;

  constructor(private readonly simulation: Simulation) {}

  get isBusy(): boolean {
    return this.freeAtMs > this.simulation.nowMs;
  }

  /** Adds a piece, and says how long it is from now until that is done. */
  take(ms: number): number {
    const { nowMs } = this.simulation;
    this.freeAtMs = snap(Math.max(nowMs, this.freeAtMs) + ms);
    return this.freeAtMs - nowMs;
  }

  after(ms: number, act: () => void): void {
    const waitMs = this.take(ms);
    if (waitMs > 0) this.simulation.after(waitMs, act);
    else act();
  }
}

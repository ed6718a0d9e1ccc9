import type { GpuSettings } from '../../experiment/gpu-settings';
import type { Command } from './commands';
import type { Signal, Simulation } from './simulation';

/**
 * How long ended work waits for the driver's next look, which comes right after a call, again two
 * periods later, and then once a period. Whether a short kernel is in time for the first look is a
 * race, and where a long one ends within a period is chance, so this is the mean wait.
 */
function meanWaitMs(sinceCallMs: number, { pollMs, firstLookMs }: GpuSettings): number {
  if (sinceCallMs <= firstLookMs / 2) return 0;
  const lostShare = Math.min(1, sinceCallMs / firstLookMs - 0.5);
  return lostShare * (sinceCallMs < 2 * pollMs ? 2 * pollMs - sinceCallMs : pollMs / 2);
}

/** A driver's polling for the finished work of one stream. */
export class Polling {
  private readonly ended: Command[] = [];
  private calledAtMs = 0;
  private spunFor: Signal | null = null;
  private nextLook: { atMs: number } | null = null;

  constructor(
    private readonly settings: GpuSettings,
    private readonly simulation: Simulation,
    /** Takes the commands that it has seen out of the list. */
    private readonly look: (ended: Command[]) => void,
  ) {}

  get hasUnseen(): boolean {
    return this.ended.length > 0;
  }

  noteCall(): void {
    this.calledAtMs = this.simulation.nowMs;
    this.schedule();
  }

  noteEnd(command: Command): void {
    this.ended.push(command);
    this.schedule();
  }

  /** A thread that keeps asking keeps the driver looking. */
  spinFor(awaited: Signal | null): void {
    this.spunFor = awaited;
    this.schedule();
  }

  private schedule(): void {
    if (!this.hasUnseen) return;
    const { nowMs } = this.simulation;
    const isSpinning = this.spunFor?.hasFired === false;
    const waitMs = isSpinning ? 0 : meanWaitMs(nowMs - this.calledAtMs, this.settings);
    if (this.nextLook && this.nextLook.atMs <= nowMs + waitMs) return;
    const planned = { atMs: nowMs + waitMs };
    this.nextLook = planned;
    this.simulation.after(waitMs, () => {
      if (this.nextLook !== planned) return;
      this.nextLook = null;
      this.look(this.ended);
    });
  }
}

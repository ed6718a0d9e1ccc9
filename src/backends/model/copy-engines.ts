import type { GpuSettings } from '../../experiment/gpu-settings';
import type { CopyCommand } from './commands';
import { type Simulation, snap } from './simulation';

/** One GPU's copy engines. With two, each direction has its own; each does one copy at a time. */
export class CopyEngines {
  private readonly freeAtMs = { in: 0, out: 0 };

  constructor(
    private readonly settings: GpuSettings,
    private readonly simulation: Simulation,
  ) {}

  enqueue(copy: CopyCommand, onFinish: () => void): void {
    const engine = this.settings.copyEngines === 2 ? copy.direction : 'in';
    copy.startMs = Math.max(this.simulation.nowMs, this.freeAtMs[engine]);
    this.freeAtMs[engine] = snap(copy.startMs + this.msOf(copy));
    this.simulation.after(this.freeAtMs[engine] - this.simulation.nowMs, onFinish);
  }

  private msOf({ bytes, direction, isPageable }: CopyCommand): number {
    const { copyGbPerSecond, pageableGbPerSecond, pageableDownFactor, stagingMs } = this.settings;
    if (!isPageable || bytes === 0) return bytes / copyGbPerSecond / 1e6;
    const rate = pageableGbPerSecond * (direction === 'out' ? pageableDownFactor : 1);
    return stagingMs + bytes / rate / 1e6;
  }
}

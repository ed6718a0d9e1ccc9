import type { GpuSettings } from '../../experiment/gpu-settings';
import type { CopyCommand } from './commands';
import { msToMove } from './driver';
import { type Simulation, snap } from './simulation';

/**
 * One GPU's copy engines. With two, each direction has its own; each does one copy at a time.
 * Pageable copies wait for each other too, but go in small pieces, between which the others pass.
 */
export class CopyEngines {
  private readonly freeAtMs = { pinned: { in: 0, out: 0 }, pageable: { in: 0, out: 0 } };

  constructor(
    private readonly settings: GpuSettings,
    private readonly simulation: Simulation,
  ) {}

  enqueue(copy: CopyCommand, onFinish: () => void): void {
    const { nowMs } = this.simulation;
    const freeAtMs = this.freeAtMs[copy.isPageable ? 'pageable' : 'pinned'];
    const engine = this.settings.copyEngines === 2 ? copy.direction : 'in';
    if (copy.bytes === 0) {
      copy.startMs = nowMs;
      this.simulation.after(0, onFinish);
      return;
    }
    copy.startMs = Math.max(nowMs, freeAtMs[engine]);
    freeAtMs[engine] = snap(copy.startMs + this.msOf(copy));
    this.simulation.after(freeAtMs[engine] - nowMs, onFinish);
  }

  private msOf({ bytes, direction, isPageable }: CopyCommand): number {
    const { copyGbPerSecond, pageableGbPerSecond, pageableDownFactor, stagingMs } = this.settings;
    if (!isPageable) return msToMove(bytes, copyGbPerSecond);
    const rate = pageableGbPerSecond * (direction === 'out' ? pageableDownFactor : 1);
    return stagingMs + msToMove(bytes, rate);
  }
}

import type { Command, Stream } from './commands';
import type { Signal } from './simulation';

/** One context's events, on a driver that reports them only in launch order. */
export class EventLine {
  private readonly unreported = new Set<Command>();

  constructor(private readonly onReport: (command: Command) => void) {}

  join(command: Command): void {
    this.unreported.add(command);
    command.ended.onFire(() => {
      for (const first of this.unreported) {
        if (!first.ended.hasFired) return;
        this.report(first);
      }
    });
  }

  /**
   * A thread that waits for a whole stream uses no event, so it needn't wait for the launch order.
   * `QueueWatch` does the same on a real driver.
   */
  bypass(stream: Stream, awaited: Signal | null): void {
    const own = [...this.unreported].filter((command) => command.stream === stream);
    const last = own.at(-1);
    if (!last || stream.kind === 'out-of-order') return;
    if (awaited ? last.seenDone !== awaited : own.filter(({ isWatched }) => isWatched).length > 1)
      return;
    last.ended.onFire(() => {
      for (const command of own) this.report(command);
    });
  }

  private report(command: Command): void {
    if (this.unreported.delete(command)) this.onReport(command);
  }
}

import { InputError, messageOf } from '../base/errors';
import type { Experiment } from '../experiment/schema';
import type { Point } from '../experiment/sweep';
import type { Layout } from '../plan/plan';
import type { Run, Trace } from '../trace/trace';
import { RUN_VERSION } from '../trace/trace';
import type { Backend, LoadedPlan, Observer } from './backend';

export interface Progress {
  label: string;
  fraction: number;
}

export interface RunWatcher {
  onProgress?(progress: Progress): void;
  /** The run so far. Its last trace is the one being recorded. */
  onUpdate?(run: Run): void;
  /** Settles once the watcher has drawn what it was told. */
  drawn?(): Promise<unknown>;
  /** Whether it can't wait for repetitions beyond those asked for. */
  isInAHurry?: boolean;
}

const MIN_UPDATE_GAP_MS = 50;
/** Live updates get at most this share of the page's time, however large the trace grows. */
const UPDATE_SHARE = 0.1;
/** The most that a whole run spends on repetitions beyond those asked for. */
const SPARE_MS = 2000;
const STALL_MS = 60_000;

/** A run in the making: its traces so far, its progress, and the watch for a run that hangs. */
export class RunLog {
  /** Aborted when the run is stopped, stalls or is over. */
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  private readonly startedAt = new Date().toISOString();
  private readonly finished: Trace[] = [];
  private readonly skipped: Run['skipped'] = [];
  private session = new AbortController();
  private before: LoadedPlan | undefined;
  private current = (): Trace[] => [];
  private point = { done: 0, of: 1, label: '' };
  private spareMs = SPARE_MS;
  private nextUpdateMs = 0;
  private updateTimer: ReturnType<typeof setTimeout> | undefined;
  private stallTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly experiment: Experiment,
    private readonly backend: Backend,
    stop: AbortSignal,
    private readonly watcher: RunWatcher,
  ) {
    this.signal = AbortSignal.any([stop, this.ending.signal]);
  }

  enterPoint(done: number, of: number, label: string): void {
    this.point = { done, of, label: `Point ${done + 1} of ${of}: ${label}` };
  }

  step(label: string, fraction: number): void {
    if (this.signal.aborted) return;
    this.keepAlive();
    const { done, of } = this.point;
    this.watcher.onProgress?.({
      label: this.point.label || label,
      fraction: (done + fraction) / of,
    });
  }

  get hasSpareTime(): boolean {
    return !this.watcher.isInAHurry && this.spareMs > 0;
  }

  spendSpareTime(ms: number): void {
    this.spareMs -= ms;
  }

  skip(point: Point, reason: string): void {
    this.skipped.push({ point, reason });
  }

  /** Ends the last session, if there was one, and watches the next. */
  nextSession({ threads }: Layout): Observer {
    this.session.abort(new Error('The session is over.'));
    this.session = new AbortController();
    return {
      signal: AbortSignal.any([this.signal, this.session.signal]),
      threadsStarted: (count) =>
        this.step(
          `Starting threads: ${count} of ${threads.length}`,
          (0.1 * count) / threads.length,
        ),
      changed: () => this.changed(),
      drawn: async () => {
        if (this.updateTimer !== undefined) this.update();
        await this.watcher.drawn?.();
      },
    };
  }

  follow(loaded: LoadedPlan, point: Point | 'before'): void {
    if (point === 'before') {
      this.before = loaded;
      return;
    }
    this.finished.push(...this.current());
    this.current = () => {
      const trace = loaded.trace();
      return trace ? [{ ...trace, point }] : [];
    };
  }

  finish(ending: Run['ending'], error?: unknown): Run {
    clearTimeout(this.updateTimer);
    clearTimeout(this.stallTimer);
    this.ending.abort(new Error('The run is over.'));
    const run = this.snapshot(ending, ending === 'failed' ? messageOf(error).slice(0, 2000) : null);
    if (run) return run;
    throw error ?? new InputError(`No point of the sweep can run. ${this.skipped[0]?.reason}`);
  }

  private changed(): void {
    if (this.signal.aborted) return;
    this.keepAlive();
    if (!this.watcher.onUpdate) return;
    this.updateTimer ??= setTimeout(() => this.update(), this.nextUpdateMs - performance.now());
  }

  private update(): void {
    clearTimeout(this.updateTimer);
    this.updateTimer = undefined;
    const startMs = performance.now();
    const run = this.snapshot('stopped', null);
    if (run) this.watcher.onUpdate?.(run);
    this.nextUpdateMs =
      startMs + Math.max(MIN_UPDATE_GAP_MS, (performance.now() - startMs) / UPDATE_SHARE);
  }

  private snapshot(ending: Run['ending'], failure: string | null): Run | null {
    const traces = [...this.finished, ...this.current()];
    if (traces.length === 0) return null;
    const before = this.before?.trace();
    return {
      version: RUN_VERSION,
      experiment: this.experiment,
      startedAt: this.backend.isDeterministic ? null : this.startedAt,
      browser: this.backend.browser,
      ending,
      failure,
      traces,
      ...(before && { before: { ...before, point: [] } }),
      skipped: [...this.skipped],
    };
  }

  private keepAlive(): void {
    clearTimeout(this.stallTimer);
    const stall = () => this.ending.abort(new Error('The GPU has not answered for a minute.'));
    this.stallTimer = setTimeout(stall, STALL_MS);
  }
}

import type { Awaitable } from '../base/task';
import type { Processor } from '../experiment/limit-check';
import type { AdapterLimits } from '../experiment/limits';
import type { SizedKernel } from '../kernels';
import type { KernelSpec } from '../kernels/schema';
import type { TimedKernel } from '../plan/bounds';
import type { Layout, Plan } from '../plan/plan';
import type { Trace } from '../trace/trace';

/** A way to run Plans. Sweeps, repetitions, progress and stopping are in run.ts, for all of them. */
export interface Backend {
  /** The browser that it runs in, if any. */
  browser: string;
  /** Whether it always gives the same result. Its runs then need no repetitions, shuffling or date. */
  isDeterministic: boolean;
  /** The limits of a real processor. A back end that has this method is held to the lab's safety limits too. */
  limitsOf?(processor: Processor): Promise<AdapterLimits>;
  /** Lets the back end replace lost devices. It is called as a run begins, and never during one. */
  recover?(): void;
  /** Starts the threads and opens the queues. The caller may use them until `observer.signal` aborts. */
  open(layout: Layout, observer: Observer): Awaitable<Session>;
}

export interface Observer {
  signal: AbortSignal;
  threadsStarted(count: number): void;
  /** Called when more of the trace has come in. */
  changed(): void;
  /** Settles once the page has drawn the latest change, so that drawing can't disturb a timing. */
  drawn(): Promise<void>;
}

export interface Timing {
  /** The best estimate of the GPU's time. */
  ms: number;
  /** How long the host waited. This is an upper bound even if the GPU's clock is faulty. */
  atMostMs: number;
}

export interface Session {
  /** Compiles kernels side by side, where that is slow. `size` reports any failure. */
  compile?(kernels: { queue: number; spec: KernelSpec }[]): Awaitable<unknown>;
  /** Settles a kernel's amount of work, up to `ceiling`. */
  size(queue: number, spec: KernelSpec, ceiling: number): Awaitable<TimedKernel>;
  /** Times one dispatch of this many jobs, alone. */
  timeFused(queue: number, kernel: SizedKernel, jobs: number): Awaitable<Timing>;
  load(plan: Plan): Awaitable<LoadedPlan>;
}

export interface LoadedPlan {
  /** Times each kernel alone `soloRuns` times, then runs every thread's operations once. */
  play(repetition: number, soloRuns: number): Awaitable<void>;
  /** All that has happened so far. Null until the first kernel is in. */
  trace(): Omit<Trace, 'point'> | null;
}

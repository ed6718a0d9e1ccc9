import type { PlannedQueue } from '../../plan/plan';
import type { Reason, Step } from '../../trace/steps';
import type { EventLoop } from './event-loop';
import type { OneAtATime } from './locks';
import { Signal, snap } from './simulation';

export interface Blocks {
  count: number;
  threads: number;
  sharedBytes: number;
  registers: number;
  /** How many spin-loop threads would use as much of a unit's throughput as one block does. */
  load: number;
  /** How many times as long a block takes after another context has had the caches. */
  coldFactor: number;
  /** One block's time on an uncrowded unit. */
  ms: number;
  /** The kernel's time after its last block, during which others can have the units. */
  overheadMs: number;
  /** A block that spins on a timer is not slowed by its neighbours. */
  isFixedDuration: boolean;
  /**
   * Once only `fromUnplaced` blocks are left to place, those that start together on a unit are
   * split into ranks of `size`. Earlier ranks get the unit's throughput first.
   */
  ranks?: { size: number; fromUnplaced: number };
}

/** A software queue: a CUDA stream, an OpenCL command queue or a WebGPU device's queue. */
export interface Stream {
  index: number;
  thread: number;
  kind: PlannedQueue['stream'];
  gpu: number;
  context: number;
  clock: { nowMs: number };
  /** Its thread's CPU time. */
  core: OneAtATime;
  loop: EventLoop;
  /** How many submits have brought it kernels. */
  submits: number;
  /** Commands that the driver holds until a flush. */
  unflushed: Command[];
  /** Commands that the GPU has accepted and not reported as finished, oldest first. */
  accepted: Command[];
}

type Behind = Extract<Reason, { behind: unknown }>;
/** A reason for waiting that refers to the command itself, because its index in the trace is not known yet. */
export type PendingReason = Exclude<Reason, Behind> | { kind: Behind['kind']; behind: Command };
type PendingStep = Omit<Step, 'reason'> & { reason: PendingReason | null };

const blockerOf = ({ reason }: PendingStep) => reason && 'behind' in reason && reason.behind;

abstract class BaseCommand {
  /** The command's place in launch order, within its context. */
  order = 0;
  submitMs = 0;
  submit = 0;
  startMs = Number.NaN;
  endMs = Number.NaN;
  isExecuting = false;
  /** Whether its thread has asked to be told of its end. */
  isWatched = false;
  /** Fires as the command ends on the GPU. */
  readonly ended = new Signal();
  /** Fires when the host hears that the command has finished. */
  readonly seenDone = new Signal();
  readonly steps: PendingStep[] = [];
  private slicing?: { total: { kind: 'time-slicing'; waitedMs: number }; last: PendingStep };

  constructor(readonly stream: Stream) {}

  /** Notes where the command is now, and why it waits there, if it does. */
  note(place: Step['place'], reason: PendingReason | null, isPartlyPlaced = false): void {
    const step = {
      atMs: this.stream.clock.nowMs,
      place,
      reason,
      ...(isPartlyPlaced && { isPartlyPlaced }),
    };
    if (this.slicing) {
      this.noteTurn(step);
      return;
    }
    if (this.steps.at(-1)?.atMs === step.atMs) this.steps.pop();
    const last = this.steps.at(-1);
    const isAsBefore =
      last?.place === step.place &&
      last.reason?.kind === step.reason?.kind &&
      last.isPartlyPlaced === step.isPartlyPlaced &&
      blockerOf(last) === blockerOf(step);
    if (isAsBefore) return;
    if (this.steps.length >= LISTED_STEPS && reason?.kind === 'other-context') {
      this.slicing = { total: { kind: 'time-slicing', waitedMs: 0 }, last: step };
      this.steps.push({ atMs: step.atMs, place: 'suspended', reason: this.slicing.total });
    } else this.steps.push(step);
  }

  /** Call this once more as the command ends, so that its last wait counts too. */
  noteTurn(step: PendingStep): void {
    if (!this.slicing) return;
    const { total, last } = this.slicing;
    if (last.reason) total.waitedMs = snap(total.waitedMs + step.atMs - last.atMs);
    this.slicing.last = step;
  }
}

/** Contexts can take thousands of turns during one kernel. From here on they are only added up. */
const LISTED_STEPS = 200;

export class KernelCommand extends BaseCommand {
  unplaced: number;
  unfinished: number;
  /** When the queue reached the kernel: its context had the GPU, and nothing was ahead of it in its stream. */
  reachedMs = Number.NaN;

  constructor(
    stream: Stream,
    readonly blocks: Blocks,
  ) {
    super(stream);
    this.unplaced = blocks.count;
    this.unfinished = blocks.count;
  }
}

export class CopyCommand extends BaseCommand {
  constructor(
    stream: Stream,
    readonly label: string,
    readonly direction: 'in' | 'out',
    readonly bytes: number,
    readonly isPageable = false,
  ) {
    super(stream);
  }
}

/** Holds its stream until a command of another has ended. */
export class EventWait extends BaseCommand {
  constructor(
    stream: Stream,
    readonly awaited: Command,
  ) {
    super(stream);
  }
}

export type Command = KernelCommand | CopyCommand | EventWait;

import { LIMITS, MIB } from '../../../experiment/limits';
import { type Experiment, type ExperimentInput, parseExperiment } from '../../../experiment/schema';
import { fixed, timed } from '../../../kernels/work';
import type { MeasuredApi } from '../../../trace/apis';
import { type Speed, scaleOf } from '../accuracy/random-experiments';

// The experiments that a fit measures first. Each shows a few of the model's rates or rules by themselves.

type GroupInput = ExperimentInput['groups'][number];
type KernelInput = NonNullable<GroupInput['kernel']>;
type TopologyInput = ExperimentInput['topology'];

/** Longer than a time slice, so that a turn's end shows. */
const RULE_MS = 10;
const KERNEL_MS = 2;
const SHARED_BYTES = 16_384;
/** A thread's code is slow until it has run a few times, and a native call is short enough for that to show. */
const NATIVE_REPETITIONS = 5;
const STREAMS = 8;
const LONE_SIZE = 64;
/** A kernel of this many waves has blocks that are much shorter than a time slice. */
const SLICED_WAVES = 48;

const spin = (ms: number, shape = {}) => ({ kind: 'spin', work: timed(ms), ...shape }) as const;
const matmul = (tiled: boolean, width: number, work: KernelInput['work']) =>
  ({ kind: 'matmul', tiled, workgroupSize: width ** 2, workgroupWidth: width, work }) as const;
const usualSizeOf = (speed: Speed) => Math.min(256, speed.workgroupSize);
const usualWidthOf = (speed: Speed) => (usualSizeOf(speed) === 256 ? 16 : 8);

const run = (group: GroupInput | GroupInput[], topology?: TopologyInput) =>
  parseExperiment({ groups: [group].flat(), topology, repetitions: 3 });

/** Every run times each of its kernels alone first, which is all that is needed of these. */
const alone = (...kernels: KernelInput[]) =>
  parseExperiment({ groups: kernels.map((kernel) => ({ kernel })), repetitions: 1 });

export const loneSpin = () => alone(spin(KERNEL_MS, { workgroupSize: LONE_SIZE }));

/** `resident` is how many workgroups of the lone spin the GPU holds. */
export const fullSpin = (resident: number) =>
  alone(spin(KERNEL_MS, { workgroupSize: LONE_SIZE, workgroups: resident }));

export function kernelProbes(speed: Speed, resident: number, sharedBytes: number): Experiment[] {
  const scale = scaleOf(speed);
  const [usual, wide] = [usualSizeOf(speed), usualWidthOf(speed)];
  const side = (length: number) => fixed(Math.max(16, length * scale));
  const kib = (32 * MIB * scale) / 1024;
  const copy = (amount: number, itemsPerInvocation: number, workgroupSize = usual) =>
    ({ kind: 'bandwidth', workgroupSize, itemsPerInvocation, work: fixed(amount) }) as const;
  return [
    alone(
      spin(KERNEL_MS, { workgroupSize: speed.workgroupSize }),
      spin(KERNEL_MS, { workgroupSize: 32, workgroups: Math.ceil(0.3 * resident) }),
      spin(KERNEL_MS, { workgroupSize: usual, workgroups: Math.ceil(0.4 * resident) }),
      spin(KERNEL_MS, { workgroupBytes: Math.min(SHARED_BYTES, sharedBytes) }),
    ),
    // A large matrix shows a step's load. How many tiles a unit holds shows only in where a new wave begins.
    alone(
      matmul(false, 8, timed(KERNEL_MS)),
      matmul(false, wide, timed(2 * KERNEL_MS)),
      matmul(true, 8, side(2090)),
      matmul(true, 8, side(2510)),
      matmul(true, wide, side(1870)),
    ),
    // A small one leaves units idle and shows a step's latency. Timed beside large ones, it would have cold caches.
    alone(matmul(false, 8, side(470)), matmul(true, wide, side(610))),
    alone(matmul(false, 8, side(190)), matmul(true, 8, side(1130))),
    alone(copy(2 * kib, 1), copy(kib / 2, 1, 64), copy(kib, 16), copy(kib / 32, 16, 64)),
    alone(
      { kind: 'hash', workgroupSize: usual, steps: 256, work: fixed((kib * scale) / 2) },
      { kind: 'float3-length', workgroupSize: usual, work: fixed(64 * kib) },
      { kind: 'right-shifts', workgroupSize: usual, work: fixed(Math.sqrt(256 * kib)) },
    ),
  ];
}

export function hostProbes(speed: Speed, api: MeasuredApi): Experiment[] {
  const tiny = { kind: 'spin', work: fixed(1) } as const;
  const waiting = (threads: number, kernelsPerThread: number) =>
    ({ threads, kernelsPerThread, pacing: 'wait' }) as const;
  const copying = (mib: number): GroupInput => ({
    transfers: 'both',
    kernel: {
      kind: 'bandwidth',
      workgroupSize: usualSizeOf(speed),
      work: fixed(1024 * mib * scaleOf(speed)),
    },
  });
  const everywhere = [
    run({ kernelsPerThread: 32, kernel: tiny }),
    run({ kernelsPerThread: 32, kernelsPerSubmit: 16, kernel: tiny }),
    run({ threads: 4, kernelsPerThread: 8, kernel: tiny }),
    run({ ...waiting(1, 6), kernel: spin(0.5) }),
    run({ ...waiting(4, 8), kernel: tiny }),
    run({ ...waiting(3, 4), kernel: spin(0.2) }, { kind: 'semaphore', permits: 1 }),
    run({ ...waiting(3, 4), kernel: tiny }, { kind: 'service' }),
    run({ ...waiting(1, 8), kernel: tiny }, { kind: 'service' }),
    run({ ...copying(0.25), ...waiting(1, 8) }),
    run(copying(12)),
    run({ ...copying(4), threads: 3 }),
    run({ ...copying(0.25), threads: 4, kernelsPerThread: 4, transfers: 'download' }),
    run(
      { ...copying(2), ...waiting(3, 2), transfers: 'download' },
      { kind: 'service', submit: 'batch' },
    ),
  ];
  // Contexts that take turns spoil this kernel's caches.
  if (api === 'webgpu')
    return [
      ...everywhere,
      run({ threads: 3, kernel: matmul(false, usualWidthOf(speed), timed(2 * KERNEL_MS)) }),
    ];
  const pageable = { hostMemory: 'pageable' } as const;
  return [
    ...everywhere,
    run({ ...copying(1), ...waiting(2, 8), kernelsPerSubmit: 4 }),
    run({ ...copying(4), kernelsPerThread: 4, copyMode: 'copy-streams' }),
    run({ ...copying(8), ...pageable }),
    run({ ...copying(0.5), ...pageable, ...waiting(3, 4) }),
    run({ ...copying(8), ...pageable, threads: 3, copyMode: 'async' }),
  ].map((probe) => ({ ...probe, repetitions: NATIVE_REPETITIONS }));
}

/** WebGPU has one queue in a context, and only OpenCL has queues that are out of order, and bars that its driver times. */
export function ruleProbes(speed: Speed, resident: number, api: MeasuredApi) {
  const kernel = spin(RULE_MS);
  const workgroupSize = usualSizeOf(speed);
  const perWave = (resident * LONE_SIZE) / workgroupSize;
  const workgroups = Math.min(LIMITS.workgroups, Math.ceil(SLICED_WAVES * perWave));
  const inTwoContexts = (shape = {}) =>
    run({ threads: 2, kernel: spin(RULE_MS, shape) }, { kind: 'context-per-thread' });
  return {
    contexts: inTwoContexts(),
    slices: inTwoContexts({ workgroupSize, workgroups }),
    ...(api !== 'webgpu' && {
      streams: run({ kernelsPerThread: STREAMS, streamsPerThread: STREAMS, kernel }),
      events: run([
        { kernel: spin(2 * RULE_MS) },
        { kernelsPerThread: 2, startDelayMs: 1, kernel: spin(RULE_MS / 2) },
      ]),
    }),
    ...(api === 'opencl' && {
      outOfOrder: run({ kernelsPerThread: 2, stream: 'out-of-order', kernel }),
      room: run({
        threads: 2,
        kernel: spin(RULE_MS, { workgroupSize: LONE_SIZE, workgroups: resident }),
      }),
    }),
  };
}

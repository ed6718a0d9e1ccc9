import type { NamedTerm } from '../../base/controls';
import type { GpuSettings } from '../../experiment/gpu-settings';
import { API_NAMES } from '../../trace/apis';

type Parameter = NamedTerm & { unit?: string; choices?: Record<string, string> };

const cost = (name: string, work: string): Parameter => ({
  name,
  meaning: `${work} takes as long as this many iterations of the spin loop.`,
});

const load = (name: string, method: string): Parameter => ({
  name,
  meaning: `How much of a unit’s throughput a GPU thread of the ${method} matmul uses, where one of the spin loop uses 1.`,
});

export const PARAMETERS: Record<keyof GpuSettings, Parameter> = {
  hardwareQueues: {
    name: 'Hardware queues',
    meaning:
      'How many entrances the GPU has for each context. A program’s own queues share them, and only the first kernel in each can start.',
  },
  queueMapping: {
    name: 'Queue mapping',
    meaning:
      'Whether a stream borrows whichever hardware queue is free, or always uses the same one.',
    choices: { 'first-free': 'First free', fixed: 'Fixed' },
  },
  queueRelease: {
    name: 'Queue moves on',
    meaning: 'When a kernel leaves its hardware queue and lets the next one through.',
    choices: { placed: 'Once placed', finished: 'Once finished' },
  },
  outOfOrder: {
    name: 'Out of order',
    meaning:
      'Whether the kernels of one out-of-order queue may run together. OpenCL allows it, and leaves the choice to the driver.',
    choices: { 'in-turn': 'One by one', together: 'Together' },
  },
  api: {
    name: 'API',
    meaning:
      'Which API’s kernels the model imitates. Their speed differs, because each API has its own compiler.',
    choices: API_NAMES,
  },
  gpus: {
    name: 'GPUs',
    meaning:
      'Identical cards. The high-performance, low-power and fallback adapters are the first three.',
  },
  units: {
    name: 'Compute units',
    meaning:
      'The processors that the GPU is made of, called SMs in CUDA. A block (a workgroup) runs on one of them from start to end.',
  },
  unitThreads: {
    name: 'Threads per unit',
    meaning: 'The most GPU threads (invocations) that one compute unit holds at once.',
  },
  unitBlocks: {
    name: 'Blocks per unit',
    meaning: 'The most blocks (workgroups) that one compute unit holds at once.',
  },
  unitSharedBytes: {
    name: 'Memory per unit',
    unit: 'B',
    meaning: 'Shared memory that a unit’s blocks divide among them.',
  },
  unitRegisters: {
    name: 'Registers per unit',
    meaning:
      'Registers that a unit’s threads divide among them. The tiled matmul runs short of them.',
  },
  unitLanes: {
    name: 'Lanes per unit',
    meaning:
      'How many GPU threads of the spin loop one unit can keep at full speed. Near this number they begin to slow each other down.',
  },
  blockPace: {
    name: 'Blocks of a wave',
    meaning:
      'Whether blocks that start together on a crowded unit end together, or the first few get ahead, so that the last run on a half-empty unit.',
    choices: { 'in-step': 'End together', ranked: 'First few first' },
  },
  iterationNs: {
    name: 'One iteration',
    unit: 'ns',
    meaning: 'The time of one spin-loop iteration. The times of other kernels are multiples of it.',
  },
  startCost: cost(
    'Start of a thread',
    'What a GPU thread of the copy or hash kernel does before its work',
  ),
  copyItemCost: cost('Item copied', 'One item of the memory copy'),
  lengthItemCost: cost('Vector’s length', 'One item of the float3 kernel'),
  shiftCost: cost('Item shifted', 'One item of the right shifts'),
  hashStepCost: cost('Hash step', 'One step of the hash'),
  naiveStepCost: cost('Naive step', 'One step of the naive matmul’s inner product'),
  naiveLoad: load('Naive load', 'naive'),
  tiledStepCost: cost('Tiled step', 'One step of the tiled matmul’s inner products'),
  tiledLoad: load('Tiled load', 'tiled'),
  tileEdgeLoad: {
    name: 'Tile’s edge',
    meaning:
      'How much a small or narrow tile adds to that load, because it reads more for each cell.',
  },
  tiledRegisters: {
    name: 'Tiled registers',
    meaning: 'The registers that one GPU thread of the tiled matmul needs.',
  },
  coldFactor: {
    name: 'Cold caches',
    meaning:
      'How many times as long the naive matmul’s first blocks take after another context has had the caches.',
  },
  memoryGbPerSecond: {
    name: 'Memory rate',
    unit: 'GB/s',
    meaning: 'What all kernels together can read and write. Each unit has an equal share.',
  },
  kernelOverheadMs: {
    name: 'Empty kernel',
    unit: 'ms',
    meaning: 'What a kernel with no work takes on the GPU.',
  },
  copyEngines: {
    name: 'Copy engines',
    meaning: 'With two, an upload and a download can run at the same time.',
  },
  copyGbPerSecond: { name: 'Copy rate', unit: 'GB/s', meaning: 'The rate of one copy engine.' },
  pageableGbPerSecond: {
    name: 'Pageable rate',
    unit: 'GB/s',
    meaning: 'The rate of an upload from memory that isn’t pinned.',
  },
  pageableDownFactor: {
    name: 'Pageable download',
    meaning: 'How many times as fast as that a download into such memory is.',
  },
  stagingMs: {
    name: 'Pageable start',
    unit: 'ms',
    meaning: 'What such a copy takes besides, however small it is.',
  },
  copyPath: {
    name: 'Copies queue',
    meaning:
      'Whether a copy goes straight to a copy engine, or waits in its stream’s hardware queue like a kernel. With the last choice a download also waits for its context’s turn.',
    choices: { engine: 'At their engine', 'hardware-queue': 'With kernels', turn: 'For a turn' },
  },
  submitCostMs: {
    name: 'Submit cost',
    unit: 'ms',
    meaning: 'What one submit costs its host thread.',
  },
  kernelCostMs: {
    name: 'Kernel cost',
    unit: 'ms',
    meaning: 'What each further kernel of a submit costs its host thread.',
  },
  copyCostMs: {
    name: 'Copy cost',
    unit: 'ms',
    meaning: 'How much more a submit costs its host thread when it is of a copy.',
  },
  eventCostMs: {
    name: 'Event cost',
    unit: 'ms',
    meaning: 'What it costs a thread to ask to be told when its work is done.',
  },
  rivalShare: {
    name: 'Lock contention',
    meaning:
      'How much longer a call takes for each other thread of its context that is in a call. At 0.5, two such threads double it.',
  },
  firstCallMs: {
    name: 'First call',
    unit: 'ms',
    meaning:
      'What a thread’s first call costs extra, with cold caches. Each further one pays half as much.',
  },
  messageMs: {
    name: 'Message',
    unit: 'ms',
    meaning: 'What it costs a thread to call a service, and the service to answer.',
  },
  messageGbPerSecond: {
    name: 'Message’s rate',
    unit: 'GB/s',
    meaning: 'The rate at which a job’s data is copied into a message. 0 if threads share memory.',
  },
  wakeMs: {
    name: 'Message’s delay',
    unit: 'ms',
    meaning: 'From when a message is sent until its thread has woken up and read it.',
  },
  permitMs: {
    name: 'Permit',
    unit: 'ms',
    meaning: 'From when a semaphore has a permit for a thread until the thread goes on.',
  },
  threadCopyGbPerSecond: {
    name: 'Thread’s rate up',
    unit: 'GB/s',
    meaning: 'The rate at which a thread passes an upload’s data to the driver. 0 if it need not.',
  },
  threadDownGbPerSecond: {
    name: 'Thread’s rate down',
    unit: 'GB/s',
    meaning:
      'The rate at which a thread takes a download’s data from the driver. 0 if it need not.',
  },
  launchLatencyMs: {
    name: 'Launch latency',
    unit: 'ms',
    meaning: 'From a submit until the driver has the work.',
  },
  driverCallMs: {
    name: 'Driver’s time',
    unit: 'ms',
    meaning:
      'What one call costs the driver, which serves a context’s threads one at a time. A browser has one driver for all.',
  },
  handOverMs: {
    name: 'Hand-over',
    unit: 'ms',
    meaning: 'How much more a call costs the driver when the last one was another thread’s.',
  },
  stagedUpGbPerSecond: {
    name: 'Staging up',
    unit: 'GB/s',
    meaning:
      'The rate at which the driver copies an upload into memory of its own. 0 if it need not.',
  },
  stagedDownGbPerSecond: {
    name: 'Staging down',
    unit: 'GB/s',
    meaning:
      'The rate at which the driver copies a download out of its own memory. 0 if it need not.',
  },
  downloadBufferMs: {
    name: 'Download buffer',
    unit: 'ms',
    meaning: 'What it costs the driver to make a buffer for a download of more than 64 KiB.',
  },
  pollMs: {
    name: 'Polling period',
    unit: 'ms',
    meaning:
      'How often the driver looks for finished work. After a call it waits twice as long. 0 if it hears at once.',
  },
  firstLookMs: {
    name: 'First look',
    unit: 'ms',
    meaning: 'A driver that polls also sees work that ends about this soon after its call.',
  },
  noticeLagMs: {
    name: 'Notice lag',
    unit: 'ms',
    meaning: 'From when the driver sees that work has ended until its thread hears of it.',
  },
  rivalLagMs: {
    name: 'Lag for each rival',
    unit: 'ms',
    meaning:
      'How much later a thread hears of it for each other thread of its context that is in a call.',
  },
  eventOrder: {
    name: 'Events report',
    meaning:
      'Whether an event reports as soon as its work ends, or only after those launched before it in its context. A wait for a whole queue is never held up.',
    choices: { 'as-ended': 'At once', 'as-launched': 'In launch order' },
  },
  barStart: {
    name: 'A bar starts',
    meaning:
      'Whether a kernel is timed from its first block, or from when its stream reaches it, so that a wait for room is part of its bar.',
    choices: { 'first-block': 'At its first block', reached: 'Once reached' },
  },
  flush: {
    name: 'Work is sent',
    meaning:
      'Whether the driver sends work at once, or holds it until the thread flushes by waiting.',
    choices: { 'at-submit': 'At once', 'at-wait': 'At a flush' },
  },
  contexts: {
    name: 'Contexts',
    meaning:
      'Kernels of one context can run together. Separate contexts take turns on the whole GPU, except on a device such as a CPU.',
    choices: {
      shared: 'One, shared',
      'per-thread': 'One per thread',
      together: 'Never take turns',
    },
  },
  preemption: {
    name: 'A turn ends',
    meaning:
      'Whether running blocks are suspended when a context’s time is up, or must finish first.',
    choices: { instruction: 'Mid-block', block: 'Between blocks' },
  },
  timeSliceMs: { name: 'Time slice', unit: 'ms', meaning: 'A context’s turn, while others wait.' },
  switchMs: { name: 'Switch cost', unit: 'ms', meaning: 'Idle time between two contexts’ turns.' },
};

import { setMaxListeners } from 'node:events';
import { greatest, group } from 'd3';
import { InputError } from '../../base/errors';
import { at, valueAt } from '../../base/lookup';
import type { Processor } from '../../experiment/limit-check';
import type { AdapterLimits } from '../../experiment/limits';
import { LEAST_ITERATIONS_PER_MS, OWN_LIMITS } from '../../experiment/limits';
import type { AdapterChoice } from '../../experiment/schema';
import { portOf } from '../../kernels/ports';
import type { Layout, Plan, PlannedQueue } from '../../plan/plan';
import { nameOfQueue } from '../../plan/queue-name';
import type { NativeApi } from '../../trace/apis';
import type { Notice } from '../../trace/notices';
import type { Backend, Observer, Session } from '../backend';
import type { ChosenAdapter } from '../measuring/host-threads';
import { HostThreads } from '../measuring/host-threads';
import { Lender } from '../measuring/lender';
import type { ApiOutline } from '../measuring/outline';
import { measuringSession } from '../measuring/session';
import { Calibrations } from '../measuring/sizer';
import type { ThreadPart } from '../measuring/thread/thread-plan';
import { deviceFor } from './device-choice';
import { devicesOf } from './devices';
import type { NativeDevice } from './driver';
import { ProcessHandle } from './process-handle';

/** Runs Plans on the machine's own CUDA or OpenCL driver, with real threads and processes. It keeps them until closed. */
export class NativeBackend implements Backend {
  readonly browser = '';
  readonly isDeterministic = false;
  private readonly processes: ProcessHandle[] = [];
  private readonly lender = new Lender();
  private readonly calibrations = new Calibrations();
  private devices: NativeDevice[] | undefined;
  private isClosed = false;

  /** `device` is a device's number, part of its name, or two numbers with a comma. */
  constructor(
    private readonly api: NativeApi,
    private readonly device?: string,
  ) {}

  limitsOf = async (processor: Processor): Promise<AdapterLimits> => {
    if (processor === 'cpu') return OWN_LIMITS;
    const { limits, software } = await this.deviceFor(processor);
    return {
      ...limits,
      isNative: true,
      leastIterationsPerMs: LEAST_ITERATIONS_PER_MS[software ? 'software' : 'hardware'],
    };
  };

  async open(layout: Layout, observer: Observer): Promise<Session> {
    const devices: (NativeDevice | null)[] = [];
    const adapters: (ChosenAdapter | null)[] = [];
    for (const { processor: choice } of layout.queues) {
      if (typeof choice === 'number')
        throw new InputError('A scheduling script can only be modelled.');
      const device = choice === 'cpu' ? null : await this.deviceFor(choice);
      devices.push(device);
      adapters.push(
        device && choice !== 'cpu'
          ? { ...device, choice, fingerprint: String(device.index) }
          : null,
      );
    }
    const members = group(layout.threads.keys(), (thread) => at(layout.threads, thread).process);
    const gather = () =>
      layout.threads.map(({ process }, thread) =>
        this.processAt(process).threadAt(valueAt(members, process).indexOf(thread)),
      );
    const threads = new HostThreads(
      layout,
      adapters,
      await this.lender.lend(gather, observer.signal),
      observer.signal,
    );
    // Each thread's answer is awaited on it.
    setMaxListeners(0, threads.signal);
    await threads.start(async (worker, _, thread) => {
      const device = devices[layout.queues.findIndex((queue) => queue.thread === thread)];
      await (device
        ? worker.thread.attach(device, at(layout.threads, thread).context)
        : worker.thread.unload());
    }, observer.threadsStarted);

    const load = (parts: ThreadPart[]) =>
      Promise.all(
        [...members].map(([process, own]) =>
          this.processAt(process).service.load(own.map((thread) => at(parts, thread))),
        ),
      );
    const describe = (plan: Plan) => describeNative(this.api, plan, devices);
    const session = measuringSession(threads, { load, describe }, this.calibrations, observer);
    return {
      ...session,
      compile: (kernels) =>
        threads.await(
          Promise.allSettled(
            kernels.map(({ queue, spec }) =>
              at(threads.workers, at(layout.queues, queue).thread).thread.compile(spec),
            ),
          ),
        ),
      size(queue, spec, ceiling) {
        if (!portOf(spec))
          throw new InputError(
            'Your own WGSL runs only on WebGPU. Choose a built-in kernel for CUDA or OpenCL.',
          );
        return session.size(queue, spec, ceiling);
      },
    };
  }

  /** Ends its processes, whatever they are doing. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.processes.map((each) => each.close()));
  }

  private processAt(number: number): ProcessHandle {
    if (this.isClosed) throw new Error('The back end was closed.');
    if (this.processes[number]?.died.aborted !== false)
      this.processes[number] = new ProcessHandle(this.api);
    return at(this.processes, number);
  }

  private async deviceFor(choice: AdapterChoice): Promise<NativeDevice> {
    this.devices ??= await devicesOf(this.processAt(0));
    return deviceFor(this.devices, choice, this.api, this.device);
  }
}

/** `devices` is by queue. */
function describeNative(api: NativeApi, plan: Plan, devices: (NativeDevice | null)[]): ApiOutline {
  const lacking = (queue: number) =>
    devices[queue]?.streams.includes(at(plan.queues, queue).stream) === false;
  const unavailable = new Set(
    plan.queues.flatMap(({ stream }, queue) =>
      stream !== 'normal' && lacking(queue) ? stream : [],
    ),
  );
  const notices: Notice[] = [...unavailable].map((what) => ({ kind: 'unavailable', api, what }));
  if (plan.kernels.some(({ passes }) => passes !== 'each'))
    notices.push({ kind: 'unavailable', api, what: 'passes' });
  if (plan.animates) notices.push({ kind: 'no-frames' });
  const ordinary = {
    ...plan,
    queues: plan.queues.map(
      (each, queue): PlannedQueue => (lacking(queue) ? { ...each, stream: 'normal' } : each),
    ),
  };
  return {
    api,
    queue: (index) => ({
      label: nameOfQueue(ordinary, index, api === 'cuda' ? 'stream' : 'queue'),
      context: at(plan.threads, at(plan.queues, index).thread).context,
    }),
    hasPage: false,
    units: greatest(
      devices.flatMap((device) => device?.placement ?? []),
      ({ units }) => units,
    ),
    notices,
  };
}

import type { Remote } from 'comlink';
import { abortable } from '../../../base/abortable';
import type { KernelSpec } from '../../../kernels/schema';
import type { Records } from '../../measuring/records';
import { HostThread } from '../../measuring/thread/host-thread';
import type { ThreadPlan } from '../../measuring/thread/thread-plan';
import type { Contexts } from '../contexts';
import type { Driver, Handle, KernelSource, NativeDevice } from '../driver';
import { NativeGpu } from './native-gpu';
import { Poller } from './poller';

/** The places in a semaphore's shared memory. Threads draw tickets, and are served in their order. */
const [DRAWN, RETURNED] = [0, 1];

/** A thread of the operating system that calls CUDA or OpenCL. */
export class NativeThread extends HostThread<NativeGpu> {
  private readonly poller = new Poller();
  private readonly gpus = new Map<Handle, NativeGpu>();

  constructor(
    report: (records: Records) => void,
    private readonly driver: Promise<Driver>,
    private readonly contexts: Remote<Contexts>,
    private readonly semaphore: Int32Array,
  ) {
    super(report);
  }

  /** Threads of a process that name the same device and context number share a context. */
  async attach(device: NativeDevice, contextNumber: number): Promise<void> {
    const context = await this.contexts.open(device.index, contextNumber);
    const build = (source: KernelSource) => this.contexts.build(context, device.index, source);
    const gpu =
      this.gpus.get(context) ??
      new NativeGpu((await this.driver).attach(context, device.index), device, build, this.poller);
    this.gpus.set(context, gpu);
    gpu.enter();
    this.gpu = gpu;
  }

  async compile(spec: KernelSpec): Promise<void> {
    await this.opened.compiled(spec);
  }

  protected async takePermit({ semaphore: { permits } }: ThreadPlan, signal: AbortSignal) {
    const ticket = Atomics.add(this.semaphore, DRAWN, 1);
    const isServed = () => ticket < permits + Atomics.load(this.semaphore, RETURNED);
    if (!isServed()) await abortable(this.poller.until('permit', isServed), signal);
    return () => void Atomics.add(this.semaphore, RETURNED, 1);
  }

  /** A service reads its clients' inputs where they are. */
  protected inputsToSend() {
    return new Float32Array();
  }
}

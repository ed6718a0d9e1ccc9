import { at } from '../../../base/lookup';
import type { Handle } from '../driver';
import type { Argument } from '../library';
import { loadLibrary, textIn, written } from '../library';

export const INSTALL =
  'Install your GPU’s OpenCL driver. To try OpenCL on the CPU, install PoCL, which is pocl-opencl-icd on Debian and Ubuntu.';

const NO_MEMORY =
  'Close other programs that use the GPU, or use fewer contexts or smaller buffers.';
const SMALLER = 'Try a smaller Workgroup size, or less Workgroup memory.';

const ERRORS: Record<number, [name: string, advice: string]> = {
  [-2]: [
    'CL_DEVICE_NOT_AVAILABLE',
    'Another program may have it to itself. Choose another with --device.',
  ],
  [-3]: [
    'CL_COMPILER_NOT_AVAILABLE',
    'Install the driver’s compiler, or choose another device with --device.',
  ],
  [-4]: ['CL_MEM_OBJECT_ALLOCATION_FAILURE', NO_MEMORY],
  [-5]: ['CL_OUT_OF_RESOURCES', SMALLER],
  [-6]: ['CL_OUT_OF_HOST_MEMORY', NO_MEMORY],
  [-54]: ['CL_INVALID_WORK_GROUP_SIZE', SMALLER],
  [-55]: ['CL_INVALID_WORK_ITEM_SIZE', SMALLER],
  [-61]: ['CL_INVALID_BUFFER_SIZE', NO_MEMORY],
};

const define = loadLibrary(
  {
    linux: 'libOpenCL.so.1',
    win32: 'OpenCL.dll',
    darwin: '/System/Library/Frameworks/OpenCL.framework/OpenCL',
  },
  `No OpenCL library was found. ${INSTALL}`,
);

/** A name, and the size and place for its value. */
const INFO = 'uint, size_t, void *, void *';
/** The events to wait for, and the place for the command's own. */
const EVENTS = 'uint, void *, void *';

/** The OpenCL 1.2 calls that return a status. */
export const cl = define('int', {
  clGetPlatformIDs: 'uint, void *, void *',
  clGetPlatformInfo: `void *, ${INFO}`,
  clGetDeviceIDs: 'void *, uint64_t, uint, void *, void *',
  clGetDeviceInfo: `void *, ${INFO}`,
  clGetContextInfo: `void *, ${INFO}`,
  clBuildProgram: 'void *, uint, void *, const char *, void *, void *',
  clGetProgramBuildInfo: `void *, void *, ${INFO}`,
  clSetKernelArg: 'void *, uint, size_t, void *',
  clEnqueueNDRangeKernel: `void *, void *, uint, void *, void *, void *, ${EVENTS}`,
  clEnqueueWriteBuffer: `void *, void *, uint, size_t, size_t, void *, ${EVENTS}`,
  clEnqueueReadBuffer: `void *, void *, uint, size_t, size_t, void *, ${EVENTS}`,
  clEnqueueUnmapMemObject: `void *, void *, void *, ${EVENTS}`,
  clEnqueueMarkerWithWaitList: `void *, ${EVENTS}`,
  clEnqueueBarrierWithWaitList: `void *, ${EVENTS}`,
  clGetEventInfo: `void *, ${INFO}`,
  clGetEventProfilingInfo: `void *, ${INFO}`,
  clFlush: 'void *',
  clFinish: 'void *',
  clReleaseEvent: 'void *',
  clReleaseMemObject: 'void *',
  clRetainCommandQueue: 'void *',
  clReleaseCommandQueue: 'void *',
});

/** Those that return something new, and write their status through their last argument. */
const makers = define('void *', {
  clCreateContext: 'void *, uint, void *, void *, void *, void *',
  clCreateProgramWithSource: 'void *, uint, const char **, void *, void *',
  clCreateKernel: 'void *, const char *, void *',
  clCreateBuffer: 'void *, uint64_t, size_t, void *, void *',
  clCreateCommandQueue: 'void *, void *, uint64_t, void *',
  clCreateCommandQueueWithProperties: 'void *, void *, void *, void *',
  clEnqueueMapBuffer: `void *, void *, uint, uint64_t, size_t, size_t, ${EVENTS}, void *`,
});

export function check(status: number): void {
  if (status >= 0) return;
  const [name, advice] = ERRORS[status] ?? [
    `error ${status}`,
    'Update the driver, or choose another device with --device.',
  ];
  throw new Error(`OpenCL failed with ${name}. ${advice}`);
}

export function make(name: keyof typeof makers, ...values: Argument[]): Handle {
  const status = new Int32Array(1);
  const made = makers[name](...values, status);
  check(at(status, 0));
  return made;
}

/** Calls one of the clGet…Info functions, whose first arguments are already given. */
type Ask = (size: number, to: Argument, sizeTo: Argument) => number;

export const numberFrom = (ask: Ask) => written((to) => check(ask(8, to, null)));

export function textFrom(ask: Ask): string {
  const text = Buffer.alloc(1 + Number(written((to) => check(ask(0, null, to)))));
  check(ask(text.length, text, null));
  return textIn(text);
}

import { promisify } from 'node:util';
import { at } from '../../../base/lookup';
import { toOpenCl } from '../../../code/opencl/kernel';
import type { Driver, Handle, NativeDevice, StreamKind } from '../driver';
import type { Argument } from '../library';
import { check, cl, INSTALL, make, numberFrom, textFrom } from './calls';
import { OpenClContext } from './context';
import words from './words.cl?raw';

const DEVICE = {
  type: 0x1000,
  units: 0x1002,
  workgroupSize: 0x1004,
  bufferBytes: 0x1010,
  localBytes: 0x1023,
  queueProperties: 0x102a,
  name: 0x102b,
  driverVersion: 0x102d,
  extensions: 0x1030,
};
const PLATFORM_NAME = 0x0902;
const CONTEXT_DEVICES = 0x1081;
const CONTEXT_PLATFORM = 0x1084n;
const BUILD_LOG = 0x1183;
const BUILD_FAILURE = -11;
const [CPU, ALL_TYPES] = [2, 0xffffffff];
const OUT_OF_ORDER = 1;

/** Where there is nothing to list, OpenCL reports an error and leaves the count at 0. */
function listed(
  list: (most: number, to: BigUint64Array, countTo: Uint32Array) => number,
): Handle[] {
  const [handles, count] = [new BigUint64Array(64), new Uint32Array(1)];
  list(handles.length, handles, count);
  return [...handles.subarray(0, count[0])];
}

interface Listed {
  platform: Handle;
  id: Handle;
}

let listing: Listed[] | undefined;

/** Only a process's main thread lists them. Where several threads did, one of them saw too few. */
function found(): Listed[] {
  listing ??= listed(cl.clGetPlatformIDs).flatMap((platform) =>
    listed((...list) => cl.clGetDeviceIDs(platform, ALL_TYPES, ...list)).map((id) => ({
      platform,
      id,
    })),
  );
  return listing;
}

const deviceOf = (context: Handle) =>
  numberFrom((...ask) => cl.clGetContextInfo(context, CONTEXT_DEVICES, ...ask));

function describe({ platform, id }: Listed, index: number): NativeDevice {
  const number = (name: keyof typeof DEVICE) =>
    Number(numberFrom((...ask) => cl.clGetDeviceInfo(id, DEVICE[name], ...ask)));
  const text = (name: keyof typeof DEVICE) =>
    textFrom((...ask) => cl.clGetDeviceInfo(id, DEVICE[name], ...ask));
  const platformName = textFrom((...ask) => cl.clGetPlatformInfo(platform, PLATFORM_NAME, ...ask));
  const streams: StreamKind[] = ['normal'];
  if (number('queueProperties') & OUT_OF_ORDER) streams.push('out-of-order');
  if (text('extensions').includes('cl_khr_priority_hints')) streams.push('high-priority');
  return {
    index,
    name: text('name'),
    driver: `${platformName} driver ${text('driverVersion')}`,
    software: (number('type') & CPU) !== 0,
    limits: {
      workgroupSize: number('workgroupSize'),
      workgroupBytes: number('localBytes'),
      bufferBytes: number('bufferBytes'),
      makeUp: { units: number('units') },
    },
    streams,
  };
}

export const driver: Driver = {
  devices() {
    if (found().length === 0) throw new Error(`OpenCL finds no device. ${INSTALL}`);
    return found().map(describe);
  },
  createContext(device) {
    const { platform, id } = at(found(), device);
    const properties = BigUint64Array.of(CONTEXT_PLATFORM, platform, 0n);
    return make('clCreateContext', properties, 1, BigUint64Array.of(id), null, null);
  },
  async build(context, _, { text, block }) {
    const shape = block ? `__attribute__((reqd_work_group_size(${block}, 1)))` : '';
    const whole = `#define BLOCK_SHAPE ${shape}\n${words}\n${toOpenCl(text)}`;
    const program = make('clCreateProgramWithSource', context, 1, [whole], null);
    const build: (...values: Argument[]) => Promise<unknown> = promisify(cl.clBuildProgram.async);
    const status = Number(await build(program, 0, null, '', null, null));
    if (status === BUILD_FAILURE) {
      const lines = textFrom((...ask) =>
        cl.clGetProgramBuildInfo(program, deviceOf(context), BUILD_LOG, ...ask),
      ).split('\n');
      throw new Error(
        `This device’s OpenCL compiler refused a kernel (${lines.find((line) => /error/i.test(line)) ?? lines[0]}). Update its driver, or choose another device with --device.`,
      );
    }
    check(status);
    return program;
  },
  attach: (context) => new OpenClContext(context, deviceOf(context)),
};

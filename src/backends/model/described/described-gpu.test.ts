import { expect, test } from 'vitest';
import { parseExperiment } from '../../../experiment/schema';
import { predict } from '../backend';
import { describedGpus } from './described-gpu';
import clinfo from './fixtures/clinfo.txt?raw';
import deviceQuery from './fixtures/device-query.txt?raw';

test('deviceQuery gives a profile for each kind of card', () => {
  expect(describedGpus(deviceQuery)).toMatchObject([
    {
      name: 'NVIDIA GeForce RTX 3060',
      settings: {
        api: 'cuda',
        gpus: 1,
        units: 28,
        unitThreads: 1536,
        unitBlocks: 16,
        unitSharedBytes: 102_400,
        copyEngines: 1,
        iterationNs: 16.6,
      },
    },
    { name: 'Tesla K40c', settings: { gpus: 2, units: 15, copyEngines: 2, preemption: 'block' } },
  ]);
});

test('clinfo gives its GPUs, and not its CPU or the names that it repeats', () => {
  expect(describedGpus(clinfo)).toMatchObject([
    {
      name: 'Radeon RX 580 Series',
      settings: {
        api: 'opencl',
        gpus: 1,
        units: 36,
        unitThreads: 2560,
        unitSharedBytes: 65_536,
        hardwareQueues: 4,
        flush: 'at-wait',
      },
    },
    {
      name: 'NVIDIA GeForce GTX 1650',
      settings: { units: 14, unitThreads: 1024, unitSharedBytes: 65_536 },
    },
  ]);
});

test.each([
  [
    'AMD’s clinfo',
    'Device Type:\t\t CL_DEVICE_TYPE_GPU\nVendor ID:\t 1002h\nBoard name:\t\nMax compute units:\t 30\n' +
      'Local memory size:\t 65536\nKernel Preferred work group size multiple: 32\nName:\t\t gfx1032\nPlatform Name:\t AMD',
    { name: 'gfx1032', settings: { units: 30, unitSharedBytes: 65_536, queueMapping: 'fixed' } },
  ],
  [
    'clinfo --raw',
    [
      'NAME  A100',
      'VENDOR  NVIDIA Corporation',
      'TYPE  CL_DEVICE_TYPE_GPU',
      'MAX_COMPUTE_UNITS  108',
      'COMPUTE_CAPABILITY_MAJOR_NV  8',
      'COMPUTE_CAPABILITY_MINOR_NV  0',
    ]
      .map((line) => `[NV/0]    CL_DEVICE_${line}`)
      .join('\n'),
    { name: 'A100', settings: { units: 108, unitSharedBytes: 164 * 1024 } },
  ],
  [
    'Intel’s execution units',
    'Device Name  Intel(R) UHD Graphics 620\nDevice Vendor  Intel(R) Corporation\nMax compute units  24',
    { settings: { units: 3 } },
  ],
])('%s can be read', (_, text, gpu) => {
  expect(describedGpus(text)).toMatchObject([gpu]);
});

const inLanguage = (language) => (text) =>
  text
    .replace(/(?<= {2})\d{4,}/g, (digits) => Number(digits).toLocaleString(language))
    .replace(/(?<=\d)\.(?=\d{1,2}\b)/g, (1.5).toLocaleString(language)[1]);

test.each([
  ['Windows line ends', (text) => text.replaceAll('\n', '\r\n')],
  ['a web page’s spaces', (text) => text.replace(/ +/g, '\u00a0')],
  ['a log’s columns', (text) => text.replace(/^.*$/gm, '| 17:02:11 | $& |')],
  ['an e-mail’s quotes', (text) => text.replace(/^/gm, '> ')],
  ...['en', 'de', 'fr', 'de-CH'].map((language) => [
    `numbers in ${language}`,
    inLanguage(language),
  ]),
])('%s change nothing', (_, change) => {
  for (const text of [deviceQuery, clinfo])
    expect(describedGpus(change(text))).toEqual(describedGpus(text));
});

test.each([
  ['', 'No device is listed here'],
  [deviceQuery.slice(0, 200), 'RTX 3060 has no line for Multiprocessors'],
  [
    deviceQuery.replace('1536', 'many'),
    'threads per multiprocessor” should be a number, and is “many”',
  ],
  [deviceQuery.replace('028', '9999'), 'settings.units'],
  [clinfo.split('\n\n')[0], 'No GPU is listed here, only cpu-haswell'],
])('a listing at fault is refused with the cause, case %#', (text, message) => {
  expect(() => describedGpus(text)).toThrow(message);
});

test('a prediction carries the card’s name', () => {
  const [gpu] = describedGpus(deviceQuery);
  const [trace] = predict(parseExperiment({ groups: [{}], gpu })).traces;
  expect(trace.adapters[0].name).toBe('NVIDIA GeForce RTX 3060, as described');
  expect(trace.baselines[0].occupancy.resident).toBe(28 * 16);
});

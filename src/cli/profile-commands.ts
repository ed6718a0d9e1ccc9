import { type Command, InvalidArgumentError, Option } from 'commander';
import { describeError } from '../analysis/wording/difference';
import { describeAccuracy } from '../analysis/wording/expected-error';
import { describeNotice } from '../analysis/wording/notices';
import type { Fit } from '../backends/model/fit/fit';
import { accuracyOf, isOldFit, nameOf } from '../backends/model/profiles';
import type { Progress } from '../backends/run-log';
import { formatMs } from '../base/format';
import type { ModelledGpu } from '../experiment/gpu-settings';
import { MEASURED_APIS, type MeasuredApi } from '../trace/apis';
import { readGpuFile } from './gpu-file';
import { checkFile } from './inputs';
import { fitWith, withMeasurer } from './measurer';
import { checkWritable, save } from './outputs';
import { table } from './report-text';
import { jsonText, printable } from './terminal';

interface Options {
  out?: string;
  json?: boolean;
}

function describeTrust(gpu: ModelledGpu): string {
  const accuracy = accuracyOf(gpu);
  if (accuracy) return describeAccuracy(accuracy);
  if (isOldFit(gpu)) return describeNotice({ kind: 'old-fit' });
  return gpu.profile === 'described'
    ? 'Nothing was measured: its speeds are scaled from another card’s, or assumed.'
    : 'These settings have not been checked against a card, so their error is unknown.';
}

function describeProfile({ gpu, checks }: Fit): string {
  const errors = checks.map(({ name, measuredMs, predictedMs }) => [
    name,
    formatMs(measuredMs),
    describeError(predictedMs, measuredMs),
  ]);
  return [
    nameOf(gpu),
    ...table(Object.entries(gpu.settings).map(([name, value]) => [name, String(value)])),
    '',
    ...(errors.length > 0
      ? [
          'Total times of experiments that the fit has not seen:',
          ...table([['Threads × kernels', 'Measured', 'Model'], ...errors]),
          '',
        ]
      : []),
    describeTrust(gpu),
  ]
    .map(printable)
    .join('\n');
}

async function deliver(fit: Fit, { json, out }: Options): Promise<void> {
  console.log(json ? jsonText(fit) : describeProfile(fit));
  if (out !== undefined) await save(out, `${jsonText(fit.gpu satisfies ModelledGpu)}\n`);
}

/** Writes a line to stderr for each stage and each tenth of the way, which reads as well in a log as in a terminal. */
function progressLines(): (progress: Progress) => void {
  let last = '';
  return ({ label, fraction }) => {
    const line = `${String(10 * Math.floor(10 * fraction)).padStart(3)}%  ${label}`;
    if (line !== last) console.error(line);
    last = line;
  };
}

function parseIndex(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Devices are numbered from 0.');
}

/** The commands that make a GPU profile for `model --gpu`. */
export function addProfileCommands(program: Command): void {
  const profileCommand = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .option('--json', 'print one JSON object')
      .option('--out <file>', 'save the profile, for model --gpu', checkWritable);

  profileCommand('fit', 'fit the scheduler model to this machine’s GPU')
    .addOption(
      new Option('--backend <api>', 'the API to measure on')
        .choices(MEASURED_APIS)
        .default('webgpu'),
    )
    .option('--device <device>', 'a number or part of a name, as "devices" lists them')
    .action(async (options: Options & { backend: MeasuredApi; device?: string }) => {
      const { gpu, checks } = await withMeasurer(options.backend, options.device, (measurer) =>
        fitWith(measurer, progressLines()),
      );
      await deliver({ gpu, checks }, options);
    });

  profileCommand('profile', 'make a GPU profile from what deviceQuery or clinfo prints')
    .argument('<file>')
    .option('--device <number>', 'which of its GPUs, where they differ', parseIndex)
    .action(async (path: string, options: Options & { device?: number }) => {
      checkFile(path);
      await deliver({ gpu: await readGpuFile(path, options.device), checks: [] }, options);
    });
}

import { range } from 'd3';
import { levenbergMarquardt } from 'ml-levenberg-marquardt';
import { at } from '../../../base/lookup';
import type { GpuSettings } from '../../../experiment/gpu-settings';
import { allowed, type Rate } from './search';

/** A rate, and what it costs to leave its start. One that the measurements hardly bear on then stays near it. */
interface PulledRate {
  name: Rate;
  pull: number;
}

/** Changes all the rates together, so that the squares of the residuals have the least sum. */
export function leastSquares(
  start: GpuSettings,
  rates: PulledRate[],
  residuals: (settings: GpuSettings) => number[],
): GpuSettings {
  const settingsAt = (logs: number[]): GpuSettings => ({
    ...start,
    ...Object.fromEntries(
      rates.map(({ name }, index) => [
        name,
        allowed(name, start[name] * Math.exp(at(logs, index))),
      ]),
    ),
  });
  const allAt = (logs: number[]) => [
    ...residuals(settingsAt(logs)),
    ...rates.map(({ pull }, index) => Math.sqrt(pull) * at(logs, index)),
  ];
  const initialValues = rates.map(() => 0);
  const x = range(allAt(initialValues).length);
  const { parameterValues } = levenbergMarquardt(
    { x, y: x.map(() => 0) },
    (logs) => {
      const all = allAt(logs);
      return (index) => at(all, index);
    },
    // The model's times jump as events change order, so slopes are taken over a long step.
    {
      initialValues,
      gradientDifference: 0.4,
      damping: 0.1,
      dampingStepUp: 4,
      dampingStepDown: 2,
      maxIterations: 5,
    },
  );
  return settingsAt(parameterValues);
}

import { sum } from 'd3';
import { type GpuSettings, gpuSettingsSchema } from '../../../experiment/gpu-settings';

export type Rate = {
  [Name in keyof GpuSettings]: GpuSettings[Name] extends number ? Name : never;
}[keyof GpuSettings];

/** Errors beyond this count in proportion and not by their square, so that an outlier can't pull far. */
const OUTLIER = 0.1;
const LEAST_GAIN = 1e-3;

/** `floorMs` keeps times that are too short to matter from counting as far off. */
export function misfitOf(predictedMs: number, measuredMs: number, floorMs: number): number {
  const padded = (ms: number) => Math.max(0, ms) + floorMs;
  return Math.hypot(OUTLIER, Math.log(padded(predictedMs) / padded(measuredMs))) - OUTLIER;
}

/** The nearest value that the setting allows, to three digits. */
export function allowed(name: Rate, value: number): number {
  const { minValue, maxValue, isInt } = gpuSettingsSchema.shape[name];
  const rounded = isInt ? Math.round(value) : Number(value.toPrecision(3));
  return Math.min(maxValue ?? rounded, Math.max(minValue ?? rounded, rounded));
}

/** Rates that are multiplied together, and others that are divided by as much. */
export interface Move {
  up: Rate[];
  down?: Rate[];
}

export const eachOf = (...names: Rate[]): Move[] => names.map((name) => ({ up: [name] }));

function moved(settings: GpuSettings, { up, down = [] }: Move, factor: number): GpuSettings {
  const next = { ...settings };
  for (const name of up) next[name] = allowed(name, settings[name] * factor);
  for (const name of down) next[name] = allowed(name, settings[name] / factor);
  return next;
}

interface Search {
  moves: Move[];
  factors: number[];
  /** How badly some settings explain the measurements. */
  misfit(settings: GpuSettings): number;
  /** What it costs to leave the start. A rate that the measurements hardly bear on then stays near it. */
  pull: number;
}

/** A pattern search: each move is made for as long as it helps, with ever smaller factors. It suits a few rates at a time. */
export function descend(start: GpuSettings, { moves, factors, misfit, pull }: Search): GpuSettings {
  const pulled = new Set(moves.flatMap(({ up }) => up).filter((name) => start[name] > 0));
  let [best, least] = [start, misfit(start)];
  function helps(move: Move, factor: number): boolean {
    const tried = moved(best, move, factor);
    const found =
      misfit(tried) + pull * sum(pulled, (name) => Math.log(tried[name] / start[name]) ** 2);
    if (!(found < least * (1 - LEAST_GAIN))) return false;
    [best, least] = [tried, found];
    return true;
  }
  for (const factor of factors) {
    for (const move of moves) {
      const way = [factor, 1 / factor].find((each) => helps(move, each));
      while (way && helps(move, way));
    }
  }
  return best;
}

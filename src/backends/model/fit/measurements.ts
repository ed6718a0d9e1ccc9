import type { AdapterLimits } from '../../../experiment/limits';
import type { Experiment } from '../../../experiment/schema';
import type { MeasuredApi } from '../../../trace/apis';
import type { Trace } from '../../../trace/trace';

/** An experiment that is no sweep, and what was measured of it. */
export interface Sample {
  experiment: Experiment;
  trace: Trace;
}

/** Each has a few long kernels, whose times show one rule. */
export interface RuleSamples {
  contexts: Sample;
  slices: Sample;
  streams?: Sample;
  events?: Sample;
  outOfOrder?: Sample;
  room?: Sample;
}

/** All that a profile is made from. */
export interface Measurements extends RuleSamples {
  api: MeasuredApi;
  limits: Pick<AdapterLimits, 'workgroupSize' | 'workgroupBytes' | 'makeUp'>;
  /** Only their kernels' times alone are used. */
  kernels: Sample[];
  runs: Sample[];
}

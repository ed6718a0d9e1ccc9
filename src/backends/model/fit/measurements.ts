import type { AdapterLimits } from '../../../experiment/limits';
import type { Experiment } from '../../../experiment/schema';
import type { MeasuredApi } from '../../../trace/apis';
import type { Trace } from '../../../trace/trace';

/** An experiment that is no sweep, and what was measured of it. */
export interface Sample {
  experiment: Experiment;
  trace: Trace;
}

/** All that a profile is made from. */
export interface Measurements {
  api: MeasuredApi;
  limits: Pick<AdapterLimits, 'workgroupSize' | 'workgroupBytes' | 'makeUp'>;
  /** Each of these has a few long kernels, whose times show one rule. */
  contexts: Sample;
  slices: Sample;
  events?: Sample;
  streams?: Sample;
  outOfOrder?: Sample;
  /** Only their kernels' times alone are used. */
  kernels: Sample[];
  runs: Sample[];
}

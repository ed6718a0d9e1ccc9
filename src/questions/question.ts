import type { Cause } from '../analysis/delays/delay';
import type { Sweep } from '../experiment/schema';
import { type Experiment, type ExperimentInput, parseExperiment } from '../experiment/schema';
import { timed } from '../kernels/work';
import type { Answer, Reading } from './reading';
import type { Toolkit } from './toolkits';

export interface Question {
  /** Part of links, run files and `--preset`, so it never changes. */
  name: string;
  /** The question as someone would put it on a forum, in the terms of their own API. */
  asked: string;
  /** What its asker writes in, where their words tell. */
  askedIn?: Toolkit;
  /** What the experiment does and what to look at. It never foretells the result. */
  hint: string;
  /** The file in public/recordings that holds a run of this very experiment on hardware. A modelled one has none. */
  recording?: string;
  experiment: Experiment;
  /**
   * What decides the answer. Without this it is the API, so the browser's answer can't stand for
   * another's. With `browser`, no other API has such a question.
   */
  dependsOn?: 'card' | 'browser';
  /** The causes that bear on an answer, and whose fixes can help. Without this, all do. */
  causesFor?(outcome: string): Cause[];
  /** The answer from a run's own numbers. Null if they can't tell, or the settings no longer ask it. */
  answer(reading: Reading): Answer | null;
  /** A sweep that goes further into the question. */
  comparison?: { title: string; sweep: Sweep; answer?: Question['answer'] };
}

export function defineQuestion(
  question: Omit<Question, 'experiment'> & { experiment: ExperimentInput },
): Question {
  const experiment = parseExperiment({ ...question.experiment, question: question.name });
  const recording = experiment.engine === 'model' ? undefined : `h200/${question.name}.json.gz`;
  return { recording, ...question, experiment };
}

export const spin = (targetMs: number) => ({ kind: 'spin', work: timed(targetMs) }) as const;

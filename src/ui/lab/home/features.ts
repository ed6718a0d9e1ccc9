import { findBestSize } from '../../../experiment/ready-sweeps';
import { parseExperiment } from '../../../experiment/schema';
import { timed } from '../../../kernels/work';
import { questionNamed } from '../../../questions';
import type { Feature } from '../../../questions/search/features';
import { openDialog } from '../../shell/dialogs/state';
import { openExperiment } from '../../shell/navigation/opening';
import { useLimits } from '../gpu/state';
import { chooseTab } from '../results/view-state';
import { codeToResume } from '../shader/state';

function openBestSize(): void {
  const experiment = parseExperiment({
    question: null,
    title: 'Which workgroup size is fastest?',
    notes: 'The same work runs at each size. To try a kernel of your own, choose it under Program.',
    groups: [{ kernel: { kind: 'hash', work: timed(5) } }],
    repetitions: 3,
  });
  const { workgroupSize } = useLimits.getState();
  openExperiment({ ...experiment, ...findBestSize(experiment.groups, 0, workgroupSize) });
}

function openOwnShader(): void {
  const { experiment } = questionNamed('many-queues');
  const kernel = { kind: 'custom', ...codeToResume() };
  const groups = experiment.groups.map((group) => ({ ...group, kernel }));
  openExperiment(parseExperiment({ ...experiment, groups }));
  chooseTab('shader');
}

/** Like a question, a feature opens without starting any GPU work. */
export const OPENERS: Record<Feature, () => void> = {
  'check-program': () => openDialog('program'),
  'best-size': openBestSize,
  'own-shader': openOwnShader,
  compare: () => openDialog('program'),
  lessons: () => openDialog('lessons'),
};

import { formatMs } from '../base/format';
import { fixed } from '../kernels/work';
import { API_NAMES } from '../trace/apis';
import { nativeApiOf } from '../trace/contents';
import { defineQuestion } from './question';
import { inDoubt, pointsBy, says } from './reading';
import { trendOf } from './sweep-trend';

export const batching = defineQuestion({
  name: 'batching',
  asked:
    'I launch hundreds of tiny kernels, and launch overhead eats my time. Does it help to submit them in batches?',
  hint: 'One thread sends the same 256 tiny kernels in ever larger batches. Each batch is one submit, and every submit takes some time.',
  experiment: {
    title: 'Is one feeder with big batches better?',
    groups: [{ name: 'Feeder', kernelsPerThread: 256, kernel: { kind: 'spin', work: fixed(16) } }],
    sweep: { axes: [{ parameter: 'kernelsPerSubmit', values: [1, 4, 16, 64, 256] }] },
    repetitions: 3,
  },
  causesFor: () => ['launch-bound'],
  answer(reading) {
    const trend = trendOf(pointsBy(reading, 'total-time', 'kernelsPerSubmit'));
    if (!trend) return null;
    const { from, other, change, ratio } = trend.gain ?? trend.loss ?? trend.range;
    const facts = `the same kernels took ${formatMs(from.value)} with ${from.setting} in each submit, and ${formatMs(other.value)} with ${other.setting}`;
    const api = nativeApiOf(reading.trace);
    if (api)
      return says(
        'no-batches',
        `${API_NAMES[api]} has no batches, as every kernel takes a call of its own. Fuse the kernels${api === 'cuda' ? ', or launch them as a graph' : ' instead'}.`,
        `Here ${facts}, but that includes the lab’s own work for each submit.`,
      );
    return {
      lower: says('yes', `Yes: ${facts}. That is ${ratio} as fast.`),
      same: says('hardly', `Hardly: ${facts}. Those are the extremes.`),
      higher: says('no', `No: ${facts}. That is ${ratio} as slow.`),
      unclear: inDoubt('whether batches help', facts),
    }[change];
  },
});

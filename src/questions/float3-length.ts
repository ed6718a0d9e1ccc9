import { counted, formatNumber } from '../base/format';
import { fixed } from '../kernels/work';
import { defineQuestion } from './question';
import { inDoubt, pointsBy, says } from './reading';
import { describeTime, trendOf } from './sweep-trend';

export const float3Length = defineQuestion({
  name: 'float3-length',
  asked:
    'I need the length of a million float3 vectors. One work-item for each, or fewer work-items with a loop?',
  hint: 'A kernel finds the lengths of a million vectors. At first each invocation handles one vector, and in the end each loops over 1,024 of them.',
  experiment: {
    title: 'A million tiny tasks, or a thousand that loop?',
    groups: [{ kernel: { kind: 'float3-length', work: fixed(2 ** 20) } }],
    sweep: {
      axes: [{ parameter: 'itemsPerInvocation', values: [1, 4, 32, 256, 1024] }],
      plot: 'kernel-time',
    },
    repetitions: 3,
  },
  dependsOn: 'card',
  causesFor: () => [],
  answer(reading) {
    const trend = trendOf(pointsBy(reading, 'kernel-time', 'itemsPerInvocation'));
    if (!trend) return null;
    const { gain, loss, range } = trend;
    const doLongLoopsLose = loss && (!gain || loss.other.setting > gain.other.setting);
    const { from, other, change, ratio } = doLongLoopsLose ? loss : (gain ?? range);
    const facts = `the kernel took ${describeTime(from)} with ${counted(from.setting, 'item')} per invocation, and ${describeTime(other)} with ${formatNumber(other.setting)}`;
    const better =
      doLongLoopsLose && gain?.change === 'lower'
        ? ` With ${formatNumber(gain.other.setting)} it was ${gain.ratio} as fast as with ${from.setting}.`
        : '';
    return {
      higher: says('tiny', `Many tiny tasks were ${ratio} as fast: ${facts}.${better}`),
      same: says('same', `It hardly matters here: ${facts}. Those are the extremes.`),
      lower: says('loops', `Fewer tasks that loop were ${ratio} as fast: ${facts}.`),
      unclear: inDoubt('which is faster', facts),
    }[change];
  },
});

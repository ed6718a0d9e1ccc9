import { counted, formatMs, formatNumber, listed, wordFor } from '../../base/format';
import { CONTROL_NAMES } from '../../experiment/control-names';
import { API_NAMES } from '../../trace/apis';
import type { EventFault, Notice, StampFault } from '../../trace/notices';

const FAULT_NAMES: Record<StampFault, string> = {
  missing: 'had no timestamps',
  zero: 'had a timestamp of zero',
  negative: 'had a negative duration',
  outside: 'had timestamps outside the host’s submit and completion',
};

const EVENT_FAULTS: Record<EventFault, string> = {
  unreadable: 'could not be read',
  'no-time': 'had no start or no duration',
  negative: 'had a negative duration',
  'stray-time': 'had a timestamp of zero or far from all others',
  overlong: 'lasted impossibly long, past later work or the end of the recording',
};

const CUPTI_TROUBLES = {
  missing: 'a process could not load NVIDIA’s CUPTI library',
  taken: 'the program started a profiler of its own, and the lab made way for it',
  failed: 'NVIDIA’s CUPTI library refused to record it',
};

const HOST_TIMED =
  'so the bars are host-timed: each one lasts until the CPU saw the kernel end, and includes any waiting.';

export const WINDOWS_CHOOSES =
  'On Windows this browser uses one GPU for every page, whichever a page asks for. If this computer has another, open Settings, System, Display, Graphics, choose High performance or Power saving for the browser, and restart it.';

export function describeNotice(notice: Notice): string {
  if ('message' in notice) return notice.message;
  switch (notice.kind) {
    case 'tab-hidden':
      return 'The tab was hidden during this run. Browsers slow hidden tabs down, so its host times may be off.';
    case 'other-tab':
      return 'Another tab of the lab used the GPU during this run, so these times include its work. Stop it and run again.';
    case 'unverified':
      return 'The lab can’t know what your own WGSL should compute, so its output is unverified.';
    case 'ignored':
      return 'WebGPU has neither priorities nor a NULL stream, so every queue here was an ordinary one.';
    case 'old-fit':
      return 'This fit was made before the lab measured all the rates that the model now uses, so its times may be far off. Run the fit again.';
    case 'no-frames':
      return 'Only a run in a browser has a page, so this one says nothing about frames.';
    case 'left-out': {
      const faults = notice.faults.map(
        ([fault, count]) => `${counted(count, 'event')} that ${EVENT_FAULTS[fault]}`,
      );
      return `The file has flaws, so the timeline and the figures leave out ${listed(faults)}.`;
    }
    case 'whole-graphs':
      return `Nsight Systems recorded ${counted(notice.graphs, 'launch', 'launches')} of a CUDA graph as ${wordFor(notice.graphs, 'one bar', 'one bar each')}. A graph counts as one kernel here, so the kernels, copies and gaps inside it aren’t shown. To see them, record again with nsys profile --cuda-graph-trace=node.`;
    case 'graphs-without-kernels':
      return `The kernels of ${counted(notice.launches, 'graph launch', 'graph launches')} are missing from the recording. A graph runs many kernels with one call, so the GPU was probably busy where the timeline shows it idle after such a call, and the figures count too little work. Record again with a newer profiler and GPU runtime, or with graphs turned off.`;
    case 'may-be-cut-off':
      return 'The table may be cut off: the profiler ends every row with a line break, and the last row has none. If you saved the file from an editor or a spreadsheet, it is probably whole. Otherwise, copy or export it again.';
    case 'recording-full':
      return 'The recording reached its limit and stopped there. To see a later part, start it later, with --delay on the command line.';
    case 'unfinished':
      return `The lab saw ${counted(notice.commands, 'kernel or copy', 'kernels and copies')} launched but not ended, so the timeline lacks ${wordFor(notice.commands, 'it', 'them')}. That happens to work that fails, or that is still queued when a recording ends.`;
    case 'cuda-not-recorded':
      return `Some CUDA work is missing, because ${CUPTI_TROUBLES[notice.why]}.`;
    case 'untimed-passes':
      return `The timeline lacks ${counted(notice.passes, 'pass', 'passes')} without sound timestamps. That happens to a submit that WebGPU refuses.`;
    case 'lost-threads':
      return `${counted(notice.threads, 'page or worker', 'pages or workers')} had ended or did not answer when the recording stopped, so work may be missing.`;
    case 'files-apart':
      return 'These files were not recorded at the same time, so each is drawn from its own start.';
    case 'unavailable':
      return describeUnavailable(notice);
    case 'host-timing':
      if (notice.ofPage && notice.faults.some(([fault]) => fault === 'missing'))
        return `Many passes got no timestamps, ${HOST_TIMED} Each bar is a whole submit. Timestamps need a GPU that offers them, a recorder that is imported before the device is made, and at most 2,047 passes that are encoded but not yet submitted.`;
      return notice.refusedQuerySets
        ? `The GPU had no room left for the timestamps of ${counted(notice.refusedQuerySets, 'device')}, ${HOST_TIMED} To get timestamps, use fewer threads or a service, and close other tabs that use the GPU.`
        : `${describeFaults(notice.faults)}, ${HOST_TIMED}`;
    case 'wrong-output':
      return `The output of ${counted(notice.kernels, 'kernel')} did not match the same calculation on the CPU.`;
    case 'same-gpu':
      return notice.name === null
        ? `A service has one device, so every group ran on the ${notice.adapters[0]} adapter.`
        : `The ${notice.adapters.join(' and ')} adapters appear to be the same GPU: both report ${notice.name}, with the same limits.${notice.isChosenByWindows ? ` ${WINDOWS_CHOOSES}` : ''}`;
    case 'bounded':
      return notice.what === 'submits'
        ? `${notice.group}: at most ${counted(notice.most, 'submit')} per thread ${wordFor(notice.most, 'was', 'were')} queued at once, to stay within the limits on queued work and memory.`
        : `${notice.group}: at most ${counted(notice.most, 'job')} went into one dispatch, because a system may reset a GPU whose kernel runs too long, and memory is limited.`;
    case 'resized':
      return describeResizing(notice);
    case 'off-target':
      return `${notice.group}: the kernel can't be sized to ${formatMs(notice.targetMs)} here. The nearest, ${notice.nearest}, takes about ${formatMs(notice.ms)}.`;
  }
}

function describeResizing({ changes }: Extract<Notice, { kind: 'resized' }>): string {
  const each = changes.map(({ what, from, to }) => {
    const format = what === 'targetMs' ? formatMs : formatNumber;
    return `${CONTROL_NAMES[what].toLowerCase()} ${from === null ? '' : `from ${format(from)} `}to ${format(to)}`;
  });
  return `To suit this device, the lab changed ${listed(new Set(each.map((text) => text.replace(/^(the )?/, 'the '))))}.`;
}

function describeUnavailable({ api, what }: Extract<Notice, { kind: 'unavailable' }>): string {
  const name = API_NAMES[api];
  switch (what) {
    case 'high-priority':
      return `This device has no priorities in ${name}, so every queue was an ordinary one. ${api === 'opencl' ? 'CUDA and the model have' : 'The model has'} them.`;
    case 'null':
      return `${name} has no NULL stream, so every queue was an ordinary one. CUDA and the model have it.`;
    case 'out-of-order':
      return api === 'cuda'
        ? 'CUDA has no out-of-order streams, so every stream kept its order. OpenCL has such queues.'
        : 'This device has no out-of-order queues, so every queue kept its order. Another OpenCL device may have them.';
    case 'passes':
      return `${name} has no compute passes, so kernels that would share one were launched one by one.`;
  }
}

function describeFaults(faults: [StampFault, number][]): string {
  if (faults.some(([fault]) => fault === 'missing')) return 'This GPU offers no timestamps';
  const counts = faults.map(
    ([fault, count]) => `${counted(count, 'pass', 'passes')} ${FAULT_NAMES[fault]}`,
  );
  return `The GPU's timestamps can't be trusted (${counts.join('; ')})`;
}

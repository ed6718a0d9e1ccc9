import { KERNEL_LIMITS } from '../../kernels/limits';
import type { Outline } from '../outline';
import { TIMING } from '../shared';
import { source } from '../text';

export const SHARED_HELPERS = {
  allocate: source`
    const STORAGE = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const allocate = (device, words) => device.createBuffer({ size: 4 * Math.max(4, words), usage: STORAGE });`,
  readBack: source`
    // Mappable buffers are slow to make, so they are kept.
    const idle = [];
    async function readBack(device, buffer, offset, size) {
      const kept = idle.findIndex((each) => each.size === size);
      const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
      const target = kept < 0 ? device.createBuffer({ size, usage }) : idle.splice(kept, 1)[0];
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(buffer, offset, target, 0, size);
      device.queue.submit([encoder.finish()]);
      await target.mapAsync(GPUMapMode.READ);
      const result = target.getMappedRange().slice(0);
      target.unmap();
      idle.push(target);
      return result;
    }`,
  inRows: source`
    // WebGPU caps each dimension of a dispatch, so a long row of workgroups folds into several.
    const inRows = (count, rows = Math.ceil(count / ${KERNEL_LIMITS.workgroups})) => [Math.ceil(count / rows), rows];`,
  sleep: 'const sleep = async (ms) => ms > 0 && new Promise((resolve) => setTimeout(resolve, ms));',
  keepBusy: source`
    // Stands for the work that a thread has of its own.
    function keepBusy(ms) { for (const start = performance.now(); performance.now() - start < ms; ); }`,
  askPage: source`
    // Workers share no memory, so they ask the page and get its answer on a channel of its own.
    const askPage = (question) => new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => (port1.close(), resolve(data));
      postMessage(question, [port2]);
    });`,
};

export const semaphoreOf = (permits: number) => source`
        // The page keeps the semaphore.
        const waiting = [];
        let permits = ${permits};
        function onAsk(question, reply) {
          if (question === 'acquire') waiting.push(reply);
          else permits++, reply();
          for (; permits > 0 && waiting.length > 0; permits--) waiting.shift()();
        }`;

export function pageHelpersOf({ plan, service }: Outline, hasInput: boolean) {
  const asks = service !== undefined || plan.permits > 0;
  return {
    medianMs: source`
      async function medianMs(runs, work, times = []) {
        for (let run = 0; run <= runs; run++) {
          const start = performance.now();
          await work();
          if (run > 0) times.push(performance.now() - start); // ${TIMING}
        }
        return times.sort((a, b) => a - b)[runs >> 1];
      }`,
    aloneMs: source`
      const aloneMs = (device, job) => medianMs(3, () => {
        const encoder = device.createCommandEncoder();
        job.encode(encoder), device.queue.submit([encoder.finish()]);
        return device.queue.onSubmittedWorkDone();
      })${hasInput && '.finally(job.destroy)'};`,
    sizedFor: source`
      async function sizedFor(device, makeJob, targetMs, power, most, n = 1) { // grows n until it takes the target
        const growth = Math.min(8, targetMs / (await aloneMs(device, await makeJob(device, n))));
        n = Math.min(most, Math.ceil(n * growth ** (1 / power)));
        return growth < 1.05 || n === most ? n : sizedFor(device, makeJob, targetMs, power, most, n);
      }`,
    startWorker: source`
      function startWorker(setUp, id, n) { // returns a function that has the worker run once
        const start = \`const ready = \${setUp.name}(\${id}, \${n});
          onmessage = () => ready.then((run) => run()).then(() => postMessage('done'), reportError);\`;
        const worker = new Worker(URL.createObjectURL(new Blob([everywhere.text, start])));
        ${
          asks
            ? source`
              return () => new Promise((resolve) => {
                worker.onmessage = ({ data, ports: [port] }) => (port ? onAsk(data, (answer) => port.postMessage(answer)) : resolve());
                worker.postMessage('run');
              });`
            : "return () => new Promise((resolve) => { worker.onmessage = resolve, worker.postMessage('run'); });"
        }
      }`,
    longestFrame: source`
      let longestFrame = 0, lastFrame = performance.now();
      function animate(now) {
        longestFrame = Math.max(longestFrame, now - lastFrame), lastFrame = now;
        square.style.rotate = \`\${now / 4}deg\`;
        requestAnimationFrame(animate);
      }`,
  };
}

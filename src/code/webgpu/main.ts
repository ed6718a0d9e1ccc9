import { camelCase, type Kernels } from '../kernels';
import type { Outline, Team } from '../outline';
import { amountOf, teamLineOf, verdictOf } from '../shared';
import { commas, quoted, source } from '../text';
import { adapterOf } from './device';

export function mainOf(outline: Outline, kernels: Kernels): string {
  const { teams, service, fuses, choosesGpus, plan, experiment } = outline;
  const hasTeams = teams.length > 1;
  const deviceOf = (team: Team) => (choosesGpus && !service ? `device${team.suffix}` : 'device');
  const maker = (team: Team) => camelCase(kernels.of(team).maker);
  const serviceJobs = (team: Team) =>
    fuses
      ? `await ${maker(team)}(device, n${team.suffix}, ${team.slots}),`
      : `await Promise.all(Array.from({ length: ${team.slots} }, () => ${maker(team)}(device, n${team.suffix}))),`;
  const alone = hasTeams ? 'longest' : 'alone';
  const fixed = (value: string, digits = 3) => `\${${value}.toFixed(${digits})}`;
  const runs = 'threads.map((run) => run())';
  const runAll = hasTeams
    ? source`
      async () => {
        const start = performance.now();
        ${service && 'serve(device, jobs).catch(reportError);'}
        const finish = (threads) => Promise.all(${runs}).then(() => performance.now() - start);
        ends = await Promise.all([${commas(teams.map(({ suffix }) => `threads${suffix}`))}].map(finish));
      }`
    : `() => Promise.all(${service ? `[serve(device, jobs), ...${runs}]` : runs})`;
  return source`
    ${teams.map((team) => [
      (team.index === 0 || deviceOf(team) !== 'device') &&
        `const ${deviceOf(team)} = await openDevice(${adapterOf(team)});`,
      `const n${team.suffix} = ${amountOf(team, 'await sizedFor', `${deviceOf(team)}, ${maker(team)}`)};`,
      `const alone${team.suffix} = await aloneMs(${deviceOf(team)}, await ${maker(team)}(${deviceOf(team)}, n${team.suffix}));`,
    ])}
    ${
      service &&
      source`
      const jobs = [ // for each group${fuses && ', with a slot for every job that it fuses'}
        ${teams.map(serviceJobs)}
      ];`
    }
    ${teams.map(
      ({ suffix, threads, firstThread }) =>
        `const threads${suffix} = Array.from({ length: ${threads} }, (_, id) => startWorker(hostThread${suffix}, ${firstThread > 0 ? `${firstThread} + ` : ''}id, n${suffix}));`,
    )}
    ${hasTeams && 'let ends;'}
    ${
      plan.animates
        ? source`
          const runAll = ${runAll};
          await runAll(); // starting the workers would show as a long frame
          lastFrame = performance.now(), requestAnimationFrame(animate);
          const total = await medianMs(${experiment.repetitions}, runAll);`
        : `const total = await medianMs(${experiment.repetitions}, ${runAll});`
    }
    ${
      hasTeams && [
        teams.map(
          ({ suffix, kernel, index }) =>
            `log.append(${quoted(kernel.label)},\n  \`${teamLineOf('', fixed(`alone${suffix}`), fixed(`ends[${index}]`))}\\n\`);`,
        ),
        `const longest = Math.max(${commas(teams.map(({ suffix }) => `alone${suffix}`))});`,
      ]
    }
    ${plan.animates && `log.append(\`The longest frame took ${fixed('longestFrame', 1)} ms.\\n\`);`}
    log.append(\`${verdictOf(outline, fixed('total'), fixed(alone), fixed(`(total / ${alone})`, 2))}\n\`);`;
}

/** Work that is sized to take this long alone. */
export const timed = (targetMs: number) => ({ kind: 'time', targetMs }) as const;

export const fixed = (amount: number) => ({ kind: 'fixed', amount: Math.ceil(amount) }) as const;

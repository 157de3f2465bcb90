/** Unlike `AbortSignal.any`, this leaves nothing behind on a signal that lasts as long as the server. */
export function firstAbort(...signals: (AbortSignal | undefined)[]): Promise<void> {
  return new Promise((resolve) => {
    const settle = () => {
      for (const signal of signals) signal?.removeEventListener('abort', settle);
      resolve();
    };
    for (const signal of signals) signal?.addEventListener('abort', settle);
    if (signals.some((signal) => signal?.aborted)) settle();
  });
}

interface ExpiringEntry<T> {
  value: T;
  timer: NodeJS.Timeout;
}

interface ExpiryLimits<T> {
  idleMs: number;
  /** For each tenant, so that none can push out another's. */
  most: number;
  /** A value in use does not expire, and is the last to be pushed out. */
  isBusy?(value: T): boolean;
  /** Hears of a value that expired, was pushed out or was cleared. */
  onDrop?(value: T): void;
}

/** What tenants keep on the server. Each can reach only its own, and past its share loses the one longest unused. */
export class Expiring<T> {
  readonly #byTenant = new Map<string | undefined, Map<string, ExpiringEntry<T>>>();

  constructor(private readonly limits: ExpiryLimits<T>) {}

  /** Counts as a use. */
  get(tenant: string | undefined, key: string): T | undefined {
    const entries = this.#byTenant.get(tenant);
    const entry = entries?.get(key);
    if (!entries || !entry) return undefined;
    entries.delete(key);
    entries.set(key, entry);
    entry.timer.refresh();
    return entry.value;
  }

  add(tenant: string | undefined, key: string, value: T): T {
    const { idleMs, most, isBusy } = this.limits;
    const entries = this.#byTenant.get(tenant) ?? new Map<string, ExpiringEntry<T>>();
    this.#byTenant.set(tenant, entries);
    if (entries.size >= most) {
      const all = [...entries];
      const oldest = all.find(([, entry]) => !isBusy?.(entry.value)) ?? all[0];
      if (oldest) this.drop(tenant, oldest[0]);
    }
    const timer = setTimeout(() => (isBusy?.(value) ? timer.refresh() : this.drop(tenant, key)), idleMs).unref();
    entries.set(key, { value, timer });
    return value;
  }

  /** Removes a value that its taker now answers for. */
  take(tenant: string | undefined, key: string): T | undefined {
    const entries = this.#byTenant.get(tenant);
    const entry = entries?.get(key);
    entries?.delete(key);
    clearTimeout(entry?.timer);
    return entry?.value;
  }

  drop(tenant: string | undefined, key: string): void {
    const value = this.take(tenant, key);
    if (value !== undefined) this.limits.onDrop?.(value);
  }

  clear(): void {
    for (const [tenant, entries] of this.#byTenant) for (const key of entries.keys()) this.drop(tenant, key);
  }
}

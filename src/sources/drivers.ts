import * as KINDS from './kinds.ts';
import type { Driver } from './source.ts';

export const driverFor = async (kind: keyof typeof KINDS): Promise<Driver> =>
  (await { ...KINDS }[kind].loadDriver()).driver;

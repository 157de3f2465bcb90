import type * as z from 'zod/mini';
import type { FileSourceConfig } from '../../sources/config.ts';
import type { KindRecord } from '../../sources/kind.ts';
import * as KINDS from '../../sources/kinds.ts';
import type * as SCHEMAS from '../../sources/schemas.ts';
import type { Driver } from '../../sources/source.ts';

export type SourceKind = keyof typeof KINDS;
export type KindSchema = (typeof SCHEMAS)[SourceKind];

export type SourceConfig = z.infer<KindSchema>;

const RECORDS: Record<SourceKind, KindRecord<SourceConfig>> = { ...KINDS };

/** The record that says how to treat a source. Ask it, and do not compare `kind` with a name. */
export const kindOf = ({ kind }: Pick<SourceConfig, 'kind'>): KindRecord<SourceConfig> => RECORDS[kind];

export const driverOf = async (config: SourceConfig): Promise<Driver> => (await kindOf(config).loadDriver()).driver;

export const isFileSource = (config: SourceConfig): config is SourceConfig & FileSourceConfig =>
  kindOf(config).isMadeOfFiles;

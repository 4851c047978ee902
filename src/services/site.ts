import * as z from 'zod';
import { ArgusError, messageOf } from '../core/errors.js';
import { MEGABYTE, readTextFile } from '../core/files.js';
import { checkYaml, parseYaml } from '../core/yaml.js';
import { probeNetworksSchema } from './cluster/probe-networks.js';
import { deviceTypesSchema } from './devices/device-types.js';
import { writePolicySchema } from './writes/policy.js';

// Strict, because a misspelt key would silently drop a guard.
const siteSchema = z.strictObject({
  version: z.literal(1, { error: 'must be 1, the only version that this release reads' }).default(1),
  device_types: deviceTypesSchema,
  write_policy: writePolicySchema,
  probe_networks: probeNetworksSchema,
});

export type Site = z.output<typeof siteSchema>;

export async function loadSite(path: string | undefined): Promise<Site> {
  if (!path) return siteSchema.parse({});
  try {
    return checkYaml(await parseYaml(await readTextFile(path, 4 * MEGABYTE), path), siteSchema);
  } catch (error) {
    throw new ArgusError('invalid_settings', `ARGUS_SITE_FILE cannot be used. ${messageOf(error)}`);
  }
}

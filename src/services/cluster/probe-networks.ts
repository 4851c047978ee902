import * as z from 'zod';

/** The `probe_networks` section of the site file. */
export const probeNetworksSchema = z.unknown().optional();

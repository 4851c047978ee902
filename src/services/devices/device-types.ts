import * as z from 'zod';

/** The `device_types` section of the site file. */
export const deviceTypesSchema = z.unknown().optional();

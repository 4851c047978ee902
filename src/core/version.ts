import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** How our own client introduces itself. */
export const CLIENT_NAME = 'argus-client';

export const STATUS_URI = 'argus://status';

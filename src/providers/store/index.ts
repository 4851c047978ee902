import { stateDirectory } from '../../core/environment.js';
import type { Settings } from '../../core/settings.js';
import { LocalStore } from './local-store.js';
import type { Store } from './types.js';

export async function createStore({ settings }: { settings: Settings }): Promise<Store> {
  if (!settings.ARGUS_REDIS_URL) return new LocalStore(stateDirectory(settings));
  const { RedisStore } = await import('./redis-store.js');
  return new RedisStore(settings.ARGUS_REDIS_URL);
}

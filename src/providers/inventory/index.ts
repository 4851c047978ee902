import type { Settings } from '../../core/settings.js';
import type { Git } from '../git/types.js';
import { YamlInventory } from './reader.js';
import type { Inventory } from './types.js';

export function createInventory(needs: { settings: Settings; git: Git | undefined }): Inventory | undefined {
  const path = needs.settings.ARGUS_INVENTORY_PATH;
  return path || needs.git?.repositories.length ? new YamlInventory(path, needs.git) : undefined;
}

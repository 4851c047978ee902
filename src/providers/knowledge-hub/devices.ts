// The hub's Control Device objects, read page by page.
import pLimit from 'p-limit';
import * as z from 'zod';
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { ListingClock, WHOLE_DIRECTORY_SECONDS } from '../http/listing-clock.js';
import { type HubClient, REQUESTS_AT_ONCE } from './client.js';
import { linkFields, linkOf } from './records.js';
import { type HubDevice, type HubDevices, KNOWLEDGE_HUB } from './types.js';

const TYPE = 'Control Device';
const PAGE_SIZE = 100;
const MAX_PAGES = 500;
const MAX_CACHED_DEVICES = 100_000;
/** What a cached workspace counts for beside its devices, which bounds the number of empty ones. */
const WORKSPACE_WEIGHT = 20;

const attributesField = { attributes: z.record(z.string(), z.unknown()).nullish() };
const pageSchema = z.object({
  total: z.number().nullish(),
  objects: z.array(z.object({ uid: z.string(), name: z.string(), ...attributesField, ...linkFields })),
  unknown_types: z.array(z.unknown()).nullish(),
});
const objectSchema = z.object(attributesField);

type Page = z.output<typeof pageSchema>;
type HubObject = Page['objects'][number];

export class ControlDevices {
  private readonly byWorkspace: Cache<HubDevices>;
  /** Under the first of its parts, so that it goes when the cache drops that part. */
  private readonly merges = new WeakMap<HubDevices, { parts: HubDevices[]; merged: HubDevices }>();

  constructor(
    private readonly client: HubClient,
    ttlMs: number,
  ) {
    this.byWorkspace = new Cache({
      ttlMs,
      maxSize: MAX_CACHED_DEVICES,
      sizeOf: ({ devices }) => devices.length + WORKSPACE_WEIGHT,
    });
  }

  async list(only: string | undefined, read: ReadOptions): Promise<HubDevices> {
    const cached = (workspace: string): Promise<HubDevices> =>
      this.byWorkspace.get(this.client.keyFor(read, workspace), read, (signal) =>
        this.load(workspace, { ...read, signal }),
      );
    const gathered = await this.client.gather(read, cached, only);
    const { parts } = gathered;
    const [first] = parts;
    if (first && parts.length === 1 && gathered.notes.length === 0) return first;

    const notes = [...gathered.notes, ...parts.flatMap((part) => part.notes)];
    const known = first && this.merges.get(first);
    const hasSameParts =
      known?.parts.length === parts.length && known.parts.every((part) => parts.includes(part));
    if (hasSameParts && known.merged.notes.join() === notes.join()) return known.merged;
    const merged = {
      devices: [...firstByUid(parts.flatMap((part) => part.devices)).values()],
      notes,
      complete: gathered.complete && parts.every((part) => part.complete),
    };
    if (first) this.merges.set(first, { parts, merged });
    return merged;
  }

  private async load(workspace: string, read: ReadOptions): Promise<HubDevices> {
    const pageAt = (offset: number): Promise<Page> => {
      const args = { workspace, types: [TYPE], with_attributes: true, limit: PAGE_SIZE, offset };
      return this.client.call('search_objects', args, pageSchema, read);
    };
    const first = await pageAt(0);
    if (first.unknown_types?.length) {
      const note = `Workspace "${workspace}" has no ${TYPE} objects: no inventory was imported into it.`;
      return { devices: [], notes: [note], complete: true };
    }
    const objects = await allObjects(first, pageAt);
    const devices = await pLimit(REQUESTS_AT_ONCE).map(objects, (object) =>
      this.deviceOf(object, workspace, read),
    );
    const complete = devices.length >= (first.total ?? 0);
    const note = `Workspace "${workspace}" gave only ${devices.length} of its ${first.total} devices.`;
    return { devices, notes: complete ? [] : [note], complete };
  }

  private async deviceOf(object: HubObject, workspace: string, read: ReadOptions): Promise<HubDevice> {
    const { uid, name } = object;
    // An older hub ignores `with_attributes`.
    const { attributes } = object.attributes
      ? object
      : await this.client.call('get_object', { workspace, uid_or_key: uid }, objectSchema, read);
    return { uid, name, attributes: attributes ?? {}, workspace, link: linkOf(object) };
  }
}

async function allObjects(first: Page, pageAt: (offset: number) => Promise<Page>): Promise<HubObject[]> {
  const step = first.objects.length;
  const pageCount = step === 0 ? 1 : Math.min(MAX_PAGES, Math.ceil((first.total ?? Infinity) / step));
  const objects = firstByUid(first.objects);
  const clock = new ListingClock(KNOWLEDGE_HUB, WHOLE_DIRECTORY_SECONDS);
  for (let page = 1; page < pageCount;) {
    clock.assertTimeLeft();
    // The second page goes alone, because an older hub ignores `offset` and would only repeat itself.
    const length = page === 1 ? 1 : Math.min(REQUESTS_AT_ONCE, pageCount - page);
    const pages = await Promise.all(Array.from({ length }, (_, index) => pageAt((page + index) * step)));
    const countBefore = objects.size;
    for (const object of pages.flatMap((next) => next.objects)) objects.set(object.uid, object);
    if (objects.size === countBefore) break;
    page += length;
  }
  return [...objects.values()];
}

function firstByUid<Item extends { uid: string }>(items: readonly Item[]): Map<string, Item> {
  const byUid = new Map<string, Item>();
  for (const item of items) if (!byUid.has(item.uid)) byUid.set(item.uid, item);
  return byUid;
}

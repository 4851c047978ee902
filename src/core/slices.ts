import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 2;

/** Goes through a whole facility without holding up other calls. */
export async function inSlices<Item>(
  items: Iterable<Item>,
  visit: (item: Item, index: number) => unknown,
): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  let index = 0;
  for (const item of items) {
    visit(item, index++);
    if (index % 8 > 0 || performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }
}

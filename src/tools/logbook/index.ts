import * as z from 'zod';
import { parseTime, parseWindow } from '../../core/time.js';
import { end, integer, name, start, words } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';

const entryId = name.describe('Such as 1234 or OLOG-BTF-1234');
const text = z
  .string()
  .max(200_000)
  .refine((markdown) => markdown.trim() !== '', 'must not be empty')
  .describe('Markdown');
const logbooks = z.array(name).min(1).max(20);
const tags = z.array(name).max(50).optional();

/** A search has no default span: an end that is left out stays open. */
function openWindow(given: { start?: string; end?: string }): { start?: number; end?: number } {
  if (given.start) return parseWindow(given, 0);
  return { end: given.end ? parseTime(given.end, 'end') : undefined };
}

const searchLogbook = readTool({
  name: 'search_logbook',
  title: 'Search the logbook',
  description:
    'Logbook entries, newest first: has this happened before, what fixed it, is someone working on it? ' +
    'All filters must match; any age unless start is given.',
  toolset: 'logbook',
  input: {
    query: words.optional().describe('Keywords, each in the title or text'),
    device: name.optional(),
    tag: name.optional(),
    logbook: name.optional(),
    start,
    end,
    limit: integer(1, 200).default(20),
  },
  whenCut: 'Set end to the time of the oldest entry shown.',
  run: async ({ query, device, tag, logbook, limit, ...window }, services, call) =>
    services.logbook.find({ words: query, device, tag, logbook, limit, ...openWindow(window) }, call),
});

const getLogbookEntry = readTool({
  name: 'get_logbook_entry',
  title: 'Read a logbook entry',
  description: 'One logbook entry in full. Read it before updating it.',
  toolset: 'logbook',
  input: { entry_id: entryId },
  // An update starts from this text, so all of it has to arrive.
  wantsVolume: () => true,
  run: ({ entry_id }, { logbook }, call) => logbook.get(entry_id, call),
});

const createLogbookEntry = writeTool({
  name: 'create_logbook_entry',
  title: 'Write a logbook entry',
  description:
    'Add a logbook entry as the signed-in user. It cannot be deleted. After a timeout, repeat the same ' +
    'arguments: no duplicate is made.',
  toolset: 'logbook',
  onlyAdds: true,
  input: { title: name, text, logbooks: logbooks.describe('A wrong name lists the valid ones'), tags },
  plan: (draft, { logbook }, call) => logbook.planCreate(draft, call),
});

const updateLogbookEntry = writeTool({
  name: 'update_logbook_entry',
  title: 'Edit a logbook entry',
  description:
    'Edit a logbook entry. Each given field replaces the old value; all else stays. To add to the text, ' +
    'send all of it from get_logbook_entry.',
  toolset: 'logbook',
  input: {
    entry_id: entryId,
    title: name.optional(),
    text: text.optional(),
    logbooks: logbooks.optional(),
    tags,
  },
  plan: ({ entry_id, ...changes }, { logbook }, call) => logbook.planUpdate(entry_id, changes, call),
});

export const logbookTools = [searchLogbook, getLogbookEntry, createLogbookEntry, updateLogbookEntry] as const;

// One ordered timeline from every backend that answers.

import { countThatFit } from '../../core/json.js';
import { counted } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import { type PresentedEvent, presentEvent } from '../diagnosis/events.js';
import { clusterChanges } from './cluster-changes.js';
import { humanChanges } from './human-changes.js';
import type { Inquiry } from './inquiry.js';
import { correctedTime, type Order, orderOf } from './order.js';
import { pvChanges } from './pv-changes.js';
import { scopeOf } from './scope.js';
import type { Change, Needs, Subject, WhatChanged } from './types.js';

/** The room for events, which leaves the rest of a result's 24 KB to what is said about them. */
const TIMELINE_BYTES = 14_000;

export async function whatChanged(needs: Needs, subject: Subject, inquiry: Inquiry): Promise<WhatChanged> {
  const scope = await scopeOf(needs, subject, inquiry);
  const [{ changes, offsets }, ofCluster, ofPeople] = await Promise.all([
    pvChanges(needs, scope, inquiry),
    clusterChanges(needs.iocs, scope, inquiry),
    humanChanges(needs, scope, inquiry),
  ]);
  const { start, end } = inquiry.window;
  const isInWindow = (time: number): boolean => time >= start && time <= end;
  const all = [...ofPeople, ...ofCluster, ...changes]
    .filter((change) => isInWindow(change.time) || isInWindow(correctedTime(change, offsets)))
    .sort((a, b) => a.time - b.time);
  const order = orderOf(all, offsets);
  const shown = thoseThatFit(all, order);
  const notChecked = inquiry.notChecked();
  return {
    summary: summaryOf(order, all.length, notChecked.length > 0),
    first: order.first ? present(order.first) : null,
    first_fault: order.firstFault ? present(order.firstFault) : null,
    order_uncertain: order.doubts,
    scope: scope.label,
    start: toIso(start),
    end: toIso(end),
    event_count: all.length,
    timeline: all.filter((change) => shown.has(change)).map(present),
    not_checked: notChecked,
    truncated: cutNotice(all.filter((change) => !shown.has(change))),
  };
}

function present({ time, source, kind, subject, message }: Change): PresentedEvent {
  return presentEvent({ time, source, kind, subject, message });
}

/** Kinds take turns, and so do the subjects of each: a chattering PV cannot crowd out the one restart. */
function thoseThatFit(all: readonly Change[], { first, firstFault }: Order): Set<Change> {
  const ofEachKind = [...Map.groupBy(all, ({ kind }) => kind).values()].map((ofKind) =>
    inTurns([...Map.groupBy(ofKind, ({ subject }) => subject).values()]),
  );
  const candidates = inTurns(ofEachKind);
  const fitting = candidates.slice(0, countThatFit(candidates, TIMELINE_BYTES, present));
  return new Set([first, firstFault, ...fitting].filter((change) => change !== undefined));
}

/** The first of each list, then the second of each, and so on. */
function inTurns(lists: Change[][]): Change[] {
  return lists
    .flatMap((list) => list.map((change, turn) => ({ change, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ change }) => change);
}

function cutNotice(leftOut: Change[]): string | undefined {
  if (leftOut.length === 0) return undefined;
  const counts = [...Map.groupBy(leftOut, ({ kind }) => kind)].map(
    ([kind, { length }]) => `${length} ${kind}`,
  );
  const advice = 'Ask what_changed about a shorter time, or one device, IOC or zone.';
  return `Left out: ${counted(leftOut.length, 'event')} (${counts.join(', ')}). ${advice}`;
}

function summaryOf({ first, firstFault, doubts }: Order, count: number, hasGaps: boolean): string {
  if (!first) {
    const others = count > 0 ? `, only ${counted(count, 'other event')}` : '';
    return `No change to the machine was found${hasGaps ? ' in what could be checked' : ''}${others}.`;
  }
  const told = (what: string, { time, message, vague }: Change): string =>
    `${what}, ${vague ? 'seen at' : 'at'} ${toIso(time)}: ${message.replace(/\.$/, '')}.`;
  const sentences = [
    told('First', first),
    firstFault && firstFault !== first && told('First fault', firstFault),
    doubts.length > 0 && 'The order is uncertain.',
  ];
  return sentences.filter(Boolean).join(' ');
}

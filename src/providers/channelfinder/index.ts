import type { Checkable } from '../../core/call.js';

export type ChannelFinder = Checkable;

export function createChannelFinder(_needs: object): ChannelFinder | undefined {
  return undefined;
}

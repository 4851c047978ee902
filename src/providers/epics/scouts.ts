// With a long address list, searching everywhere for every name of a sweep would flood the network. Names that
// are asked for together are mostly on one IOC, so a few go ahead, and the rest go first where those were found.
import type { Endpoint } from './addresses.js';

/** About as many as one datagram holds. */
const NAMES_PER_SCOUT = 32;

export interface Scout {
  /** Where the reply to its search came from. */
  answeredBy: Endpoint | undefined;
}

export class Scouts {
  /** The scouts before and after the present run of names. */
  private around: Scout[] = [];
  private names = 0;

  /** The scouts that the next name is to follow. Undefined when it is to be a scout itself. */
  assign(search: Scout): readonly Scout[] | undefined {
    if (this.names++ % NAMES_PER_SCOUT > 0) return this.around;
    this.around.push(search);
    this.around = [search];
    return undefined;
  }
}

/** Those of `targets` that answered the searches' scouts, or all of them if a search has no such hint. */
export function likelyTargets(
  searches: readonly { follows: readonly Scout[] | undefined }[],
  targets: readonly Endpoint[],
): readonly Endpoint[] {
  const likely = new Set<Endpoint>();
  for (const scouts of new Set(searches.map(({ follows }) => follows))) {
    if (!scouts) return targets;
    for (const { answeredBy } of scouts) {
      const onHost = targets.filter(({ host }) => host === answeredBy?.host);
      if (onHost.length === 0) return targets;
      // A pvAccess server answers from another port than it listens on.
      const exact = onHost.find(({ port }) => port === answeredBy?.port);
      for (const target of exact ? [exact] : onHost) likely.add(target);
    }
  }
  return [...likely];
}

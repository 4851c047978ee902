// From what somebody calls a device to the device. A typo is never resolved.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { ArgusError } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import type { KnownDevice } from './assemble.js';
import { isSignal, namesSignal, prefixOf, roleOf } from './conventions.js';
import {
  type Answers,
  type Asking,
  BRIEF_WAIT_MS,
  type Directories,
  type Everything,
  noDirectory,
  throwAnyFailure,
} from './directories.js';
import { distinctNames, isListed, Matcher, onIoc, withoutStoppedTwins } from './matching.js';
import type { Prober } from './probe.js';
import { isPlain } from './sources.js';
import type { Device, ResolvedDevice } from './types.js';

const MAX_CANDIDATES = 30;
/** How long a PV may take to answer before the whole directory is read for other spellings. */
const HEAD_START_MS = 250;
const FOR_AN_IOC = 'Name one of them, or check the whole IOC with beamline_status.';

interface Match {
  device: KnownDevice;
  matchedBy: ResolvedDevice['matchedBy'];
  answers: Answers;
  /** The PV that was asked for. */
  pv?: string;
  candidates?: string[];
}

export class Resolver {
  constructor(
    private readonly directories: Directories,
    private readonly prober: Prober,
  ) {}

  async resolve(asked: string, read: ReadOptions): Promise<ResolvedDevice> {
    const asking = { read, waitMs: BRIEF_WAIT_MS };
    const first = await this.find(asked, asking);
    const isWorthRetrying =
      first.matchedBy === 'nothing' && !isPvName(asked) && this.directories.hasLateAnswer(first.answers.gaps);
    return resolved(isWorthRetrying ? await this.find(asked, asking) : first);
  }

  /** Like `resolve`, but rather than give up it waits out a slow directory, or throws its failure. */
  async resolvePatiently(asked: string, read: ReadOptions): Promise<ResolvedDevice> {
    let match = await this.find(asked, { read, waitMs: BRIEF_WAIT_MS });
    if (match.matchedBy === 'nothing' && match.answers.gaps.some(({ failure }) => failure === 'timeout')) {
      match = await this.find(asked, { read });
    }
    if (match.matchedBy === 'nothing' && !isPvName(asked)) throwAnyGap(asked, match);
    return resolved(match);
  }

  async resolveExactly(name: string, read: ReadOptions): Promise<Device> {
    const asking = { read };
    if (!this.directories.sources.hasDirectory) throw noDirectory();
    const matcher = await this.matcherFor(name, asking);
    throwAnyGap(name, matcher);
    const device =
      onlyOne(name, matcher.byName()) ?? onlyOne(name, matcher.bySegment(':').filter(endsWith(name)));
    if (device) {
      const match = await this.completed(
        name,
        { device, matchedBy: 'name', answers: matcher.answers },
        asking,
      );
      throwAnyGap(name, match);
      return match.device;
    }
    const { catalog } = await this.directories.everything({ read, waitMs: BRIEF_WAIT_MS });
    const { devices } = await catalog.nearest(name);
    throw this.notFound(name, devices, matcher.answers, 'A write takes only the exact name.');
  }

  private async find(asked: string, asking: Asking): Promise<Match> {
    const name = asked.replace(/^(?:ca|pva):\/\/(?=.)/, '');
    // A directory that hangs will probably hang again, so EPICS is asked during the wait for it, not after.
    const probing = this.directories.areAllSilent ? this.prober.find(name, asking.read, true) : undefined;
    // Nobody awaits it if a directory answers after all.
    probing?.catch(() => undefined);
    const matcher = await this.matcherFor(name, asking);
    const later = { ...asking, earlier: matcher.answers };
    const match =
      (await this.findListed(name, matcher, later)) ?? (await this.findUnlisted(name, later, probing));
    if (match.device.directories.length === 0) return match;
    return { ...match, device: await this.prober.confirm(match.device, asking.read, match.pv) };
  }

  private async matcherFor(name: string, asking: Asking): Promise<Matcher> {
    const { sources } = this.directories;
    return Matcher.of(name, await this.directories.ask(asking, (read) => sources.channelsFor(name, read)));
  }

  private async findListed(name: string, matcher: Matcher, asking: Asking): Promise<Match | undefined> {
    const { answers } = matcher;
    const named = onlyOne(name, matcher.byName());
    if (named) return this.completed(name, { device: named, matchedBy: 'name', answers }, asking);

    const channel = name.includes(':') ? matcher.channel() : undefined;
    if (channel) {
      const parent = channel.properties.device || prefixOf(channel.name, channel.properties.recordType);
      const siblings = await this.matcherFor(parent, asking);
      const hasIt = ({ from }: KnownDevice): boolean =>
        from.channels.some((one) => one.name === channel.name);
      const device = siblings.devices.find(hasIt) ?? matcher.devices.find(hasIt);
      if (device) return { device, matchedBy: 'pv', answers: siblings.answers, pv: channel.name };
    }

    const ofIoc = matcher.byIoc();
    // Dashes and underscores also part segments, but a bare number between them names nothing.
    const triesLooseSegments = ofIoc.length === 0 && /^\p{L}/u.test(name);
    const bySegment =
      onlyOne(name, matcher.bySegment(':')) ??
      (triesLooseSegments ? onlyOne(name, matcher.bySegment(':{}_.-')) : undefined);
    const device = bySegment ?? onlyOne(name, ofIoc, FOR_AN_IOC);
    if (device) {
      return this.completed(name, { device, matchedBy: bySegment ? 'name' : 'ioc', answers }, asking);
    }
    return isPvName(name) ? this.findOwnerOfUnlistedPv(name, asking) : undefined;
  }

  /** The PV may be misspelt or just unlisted. Its siblings help to tell which. */
  private async findOwnerOfUnlistedPv(pv: string, asking: Asking): Promise<Match | undefined> {
    const entry = asking.earlier?.inventory.owning(pv);
    const parent = entry?.prefix ?? prefixOf(pv);
    if (parent === pv) return undefined;
    const { devices, answers } = await this.matcherFor(parent, asking);
    const ofEntry = entry && answers.assembler.device({ entry, channels: [] });
    const device = devices.find(({ prefix }) => prefix === parent) ?? ofEntry;
    return device && (isListed(device) || namesSignal(pv))
      ? { device, matchedBy: 'pv', answers, pv }
      : undefined;
  }

  /** An entry that was found by its alias or its IOC still lacks the channels under its prefix. */
  private async completed(name: string, match: Match, asking: Asking): Promise<Match> {
    const { entry, channels } = match.device.from;
    if (!entry?.prefix || channels.length > 0 || endsWith(name)(match.device)) return match;
    const { devices, answers } = await this.matcherFor(entry.prefix, { ...asking, earlier: match.answers });
    return { ...match, answers, device: devices.find(({ from }) => from.entry === entry) ?? match.device };
  }

  /** @param started a probe for this name that is already under way */
  private async findUnlisted(
    name: string,
    asking: Asking & { earlier: Answers },
    started: Promise<KnownDevice | undefined> | undefined,
  ): Promise<Match> {
    const { read, earlier } = asking;
    // Where the directories may not know, EPICS is the best hope, and so it is asked first.
    const mayBeUnlisted = isPvName(name) || earlier.gaps.length > 0;
    const probing = started ?? (mayBeUnlisted ? this.prober.find(name, read, true) : undefined);
    const early = probing && (await within(HEAD_START_MS, probing));
    if (early && early !== TIMED_OUT) return probed(name, early, earlier);

    const answers = await this.directories.everything(asking);
    const inCatalog = await this.findInCatalog(name, answers, asking);
    if (inCatalog) return inCatalog;
    const late = await (probing ?? this.prober.find(name, read, false));
    return late ? probed(name, late, answers) : this.unmatched(name, answers);
  }

  private async findInCatalog(
    name: string,
    answers: Everything,
    asking: Asking & { earlier: Answers },
  ): Promise<Match | undefined> {
    const spelled = onlyOne(name, withoutStoppedTwins(await answers.catalog.spelled(name)));
    if (spelled) {
      const match: Match = { device: spelled, matchedBy: 'spelling', answers: asking.earlier };
      // A large ChannelFinder may not have been read in time, but can still be asked for one device.
      return { ...(answers.failures.size > 0 ? await this.completed(name, match, asking) : match), answers };
    }
    // IOCs are tried once more here, because ChannelFinder up to 4.7.0 finds one only in its own case. Pods
    // after the first are tried only here, because "qf-1" is likelier QF1 than a pod of the IOC qf.
    const iocOfPod = name.replace(/(?<=[a-z\d])-[1-9]$/, '');
    const device = onlyOne(name, onIoc(answers.catalog.devices, name, iocOfPod), FOR_AN_IOC);
    return device && { device, matchedBy: 'ioc', answers };
  }

  /** Throws when the name is certainly no device's. Otherwise it stands for a device of which nothing is known. */
  private async unmatched(name: string, answers: Everything): Promise<Match> {
    const { devices, meansDevice } = await answers.catalog.nearest(name);
    const isCertain = this.directories.sources.hasDirectory && answers.gaps.length === 0;
    const mayBeUnlistedPv =
      isPvName(name) && (!meansDevice || isSignal(name.slice(name.lastIndexOf(':') + 1)));
    if (isCertain && !mayBeUnlistedPv) throw this.notFound(name, devices, answers);
    const device = { ...answers.assembler.device({ prefix: name, channels: [] }), name };
    const pv = isPlain(name) ? name : undefined;
    return { device, matchedBy: 'nothing', answers, pv, candidates: distinctNames(devices) };
  }

  private notFound(
    name: string,
    nearest: readonly KnownDevice[],
    { inventory }: Answers,
    advice?: string,
  ): ArgusError {
    this.directories.sources.forget(name);
    const candidates = distinctNames(nearest);
    const [skipped] = inventory.notes;
    const sentences = [
      `No device is called "${name}".`,
      candidates.length > 0
        ? `Did you mean ${listed(candidates, 3)}?`
        : 'Try search_pvs or list_beamline_devices.',
      advice,
      skipped && `It may be in a part of the inventory that could not be used. ${skipped}`,
    ];
    return new ArgusError('device_not_found', sentences.filter(Boolean).join(' '), { candidates });
  }
}

function probed(name: string, device: KnownDevice, answers: Answers): Match {
  return { device, matchedBy: 'probe', answers, pv: namesSignal(name) ? name : undefined };
}

function resolved({ device, matchedBy, answers, pv, candidates }: Match): ResolvedDevice {
  const result = { ...device, matchedBy, gaps: answers.gaps, candidates };
  if (!pv) return result;
  const asked = device.pvs.find(({ name }) => name === pv) ?? { name: pv, role: roleOf(pv), guessed: true };
  return { ...result, primaryPv: pv, pvs: unique([asked, ...device.pvs]) };
}

function onlyOne(
  name: string,
  devices: readonly KnownDevice[],
  advice = 'Name one of them.',
): KnownDevice | undefined {
  if (devices.length <= 1) return devices[0];
  const names = distinctNames(devices);
  const message = `"${name}" fits several devices: ${listed(names, 5)}. ${advice}`;
  throw new ArgusError('device_not_found', message, { candidates: names.slice(0, MAX_CANDIDATES) });
}

function throwAnyGap(name: string, { answers, candidates }: Pick<Match, 'answers' | 'candidates'>): void {
  throwAnyFailure(answers);
  const [gap] = answers.gaps;
  if (!gap) return;
  const message = `"${name}" cannot be looked up for certain. ${gap.message}`;
  throw new ArgusError('provider_unavailable', message, { candidates });
}

function endsWith(name: string): (device: Device) => boolean {
  return ({ prefix }) => `:${prefix}`.toLowerCase().endsWith(`:${name.toLowerCase()}`);
}

function isPvName(name: string): boolean {
  return name.includes(':') && isPlain(name);
}

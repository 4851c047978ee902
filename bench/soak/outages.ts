// Takes each backend away and brings it back, and times how long ARGUS takes to notice the return.
import { setTimeout as sleep } from 'node:timers/promises';
import { FAULTS, type Fault } from '../../src/simulator/http-service.js';
import { type Action, perform, QUESTIONS, readClock } from './actions.js';
import { noteUnanswered } from './clients.js';
import type { SoakIoc } from './iocs.js';
import { type Client, Dice, type Night } from './night.js';

const RECOVERY_MS = 2000;
const PROBE_INTERVAL_MS = 200;
const GIVE_UP_MS = 10_000;
/** Longer than a backend's timeout. */
const LONG_OUTAGE_MS = 12_000;
const IOC_FAULTS = ['kill', 'freeze', 'freeze, then kill'];
export const FAULT_KINDS = [...IOC_FAULTS, ...FAULTS];

/** Backends of one group fail in turn, because the question to one also needs another. */
const GROUPS = [
  ['kubernetes', 'argoCd', 'prometheus'],
  ['archiver', 'loki'],
  ['olog', 'channelFinder', 'alarmLogger'],
  ['hub', 'git'],
  ['elasticsearch', 'saveRestore'],
];

/** Where a failed backend spoils only a part of the answer. */
const IS_WHOLE = {
  argoCd: ({ sources }) => sources?.argocd === 'ok',
  prometheus: ({ sources }) => sources?.cpu === 'ok',
  alarmLogger: ({ not_checked }) => not_checked?.length === 0,
};

interface Outage {
  backend: string;
  fault: string;
  question: Action;
  begin(): unknown;
  end(): unknown;
}

/** Outages follow one another in each lane, and the lanes run side by side. */
export class Saboteur {
  private readonly lanes: { dice: Dice; next(): Outage }[];
  private readonly probes: Promise<void>[] = [];

  constructor(
    private readonly night: Night,
    private readonly client: Client,
  ) {
    const ofIocs = night.iocs.map(
      (ioc, turn) => () => iocOutage(ioc, IOC_FAULTS[turn++ % IOC_FAULTS.length]),
    );
    const ofServices = GROUPS.map((group, lane) => {
      let turn = night.seed + lane;
      // The lengths share no factor, so that in time each backend meets each fault.
      return () => httpOutage(night, group[++turn % group.length], FAULTS[turn % FAULTS.length]);
    });
    this.lanes = [...ofIocs, ...ofServices].map((next, lane) => ({
      next,
      dice: new Dice(night.seed, `lane ${lane}`),
    }));
  }

  async workUntil(end: number): Promise<void> {
    await Promise.all(
      this.lanes.map(async ({ dice, next }) => {
        for (await dice.pause(0, 2000); Date.now() < end; await dice.pause(1000, 8000)) {
          const isLong = dice.chance(0.1) && Date.now() + LONG_OUTAGE_MS < end;
          await this.stage(next(), isLong ? LONG_OUTAGE_MS : dice.between(2500, 4000));
        }
      }),
    );
    await Promise.all(this.probes);
  }

  private async stage(outage: Outage, durationMs: number): Promise<void> {
    const { night } = this;
    const { backend, fault, question } = outage;
    const answeredAt: number[] = [];
    const probe = async (): Promise<void> => {
      const result = await perform(night, this.client, question);
      if (result.status === 'success' && (IS_WHOLE[backend]?.(result) ?? true)) answeredAt.push(Date.now());
    };
    await outage.begin();
    // None waits for the one before, which may be stuck on the backend as it was.
    const probing = setInterval(
      () => this.probes.push(probe().catch((error) => noteUnanswered(night, question.tool, error))),
      PROBE_INTERVAL_MS,
    );
    await sleep(durationMs);
    const wasFelt = !answeredAt.some((time) => time > Date.now() - 2 * PROBE_INTERVAL_MS);
    answeredAt.length = 0;
    await outage.end();
    const returnedAt = Date.now();
    while (answeredAt.length === 0 && Date.now() < returnedAt + GIVE_UP_MS) await sleep(50);
    clearInterval(probing);

    const ms = Math.max(0, (answeredAt[0] ?? Infinity) - returnedAt);
    night.recoveries.push({ fault, ms });
    if (!wasFelt)
      night.misses.push(['faults', `${question.tool} was answered during ${backend}'s "${fault}"`]);
    if (ms > RECOVERY_MS) night.misses.push(['recovery', `${backend} took ${ms} ms after "${fault}"`]);
  }
}

function iocOutage(ioc: SoakIoc, fault: string): Outage {
  return {
    backend: ioc.device,
    fault,
    question: readClock(ioc),
    begin: fault === 'kill' ? ioc.kill : ioc.freeze,
    end: fault === 'freeze' ? ioc.thaw : ioc.restart,
  };
}

function httpOutage({ facility }: Night, backend: string, fault: Fault): Outage {
  const service = facility.services[backend];
  return {
    backend,
    fault,
    question: QUESTIONS[backend],
    begin: () => Object.assign(service, { fault }),
    end: () => Object.assign(service, { fault: undefined }),
  };
}

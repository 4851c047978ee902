// The control room: half on SSE and half on Streamable HTTP, some confirming their writes, some vanishing.
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { CHOICES, perform } from './actions.js';
import { type Client, Dice, type Night } from './night.js';

const WEIGHTED = CHOICES.flatMap(([weight, make]) => Array(weight).fill(make));
const LONGEST_THOUGHT_MS = 1200;
const VANISHING_SHARE = 0.03;

export class Operator {
  private readonly dice: Dice;
  private client: Client;

  constructor(
    private readonly night: Night,
    private readonly number: number,
  ) {
    this.dice = new Dice(night.seed, `operator ${number}`);
  }

  async connect(): Promise<void> {
    const headers = this.number % 3 === 0 ? { 'x-argus-confirm-writes': 'true' } : {};
    this.client = await this.night.server.connect(this.number % 2 === 0 ? 'sse' : 'http', { headers });
  }

  async workUntil(end: number): Promise<void> {
    const { night, dice } = this;
    for (await this.think(); Date.now() < end; await this.think()) {
      const action = dice.pick(WEIGHTED)(dice.pick(night.iocs), dice, night);
      const vanishes = dice.chance(VANISHING_SHARE);
      const call = perform(night, this.client, action, dice);
      if (vanishes) await this.vanishDuring(call);
      else await call.catch((error) => noteUnanswered(night, action.tool, error));
    }
  }

  private think(): Promise<void> {
    return this.dice.pause(0, LONGEST_THOUGHT_MS);
  }

  /** Closing drops the sockets, with no cancellation and no goodbye. */
  private async vanishDuring(call: Promise<unknown>): Promise<void> {
    const cutOff = call.catch(() => this.night.counts.vanished++);
    await this.dice.pause(0, 12);
    await this.client.close();
    await cutOff;
    await this.connect();
  }
}

export function noteUnanswered(night: Night, tool: string, error): void {
  const requirement = error.code === ErrorCode.RequestTimeout ? 'deadlines' : 'no crash';
  night.misses.push([requirement, `${tool} got no answer: ${error.message}`]);
}

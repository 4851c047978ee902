// Which hardware and PV names each IOC lays claim to, by its deployed configuration or the inventory.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { unique } from '../../core/collections.js';
import { hardwareOf, rootOf } from '../../providers/inventory/epik8s.js';
import { entriesOf, type Fields, fieldsOf, parseFields, textOf } from '../../providers/inventory/fields.js';
import type { ConfigMap } from '../../providers/kubernetes/types.js';
import type { HardwareAddress, Ioc } from '../devices/types.js';
import { labelOf } from './probe-targets.js';

/** How epik8s labels the ConfigMap that holds an IOC's `config.yaml`. */
export const IOC_CONFIGS = 'is_ioc=True';

export interface Conflict {
  /** The other IOC. */
  ioc: string;
  device: string;
  /** The hardware address or PV prefix that both use. */
  shared: string;
}

/** As a conflict, but `ioc` is the one that makes the claim, in lower case. */
type Claim = Conflict;

export class Claims {
  private readonly byIoc: Map<string, Claim[]>;
  private readonly rivalsFor: Map<string, Claim[]>;

  /** @param running the IOCs that have a replica. A stopped one competes for nothing. */
  constructor(deployed: readonly Claim[], running: readonly string[], inventory: readonly Ioc[]) {
    const runningIocs = new Set(running.map((ioc) => ioc.toLowerCase()));
    const wanted = inventory.flatMap(({ name, disabled, addresses }) =>
      disabled ? [] : hardwareClaims(name, addresses),
    );
    this.byIoc = Map.groupBy(deployed, ({ ioc }) => ioc);
    this.rivalsFor = Map.groupBy(
      [...deployed.filter(({ ioc }) => runningIocs.has(ioc)), ...wanted],
      ({ shared }) => shared,
    );
  }

  devicesOf(ioc: string): string[] {
    return unique((this.byIoc.get(ioc.toLowerCase()) ?? []).map(({ device }) => device));
  }

  conflictsOf(ioc: string): Conflict[] {
    const conflicts = (this.byIoc.get(ioc.toLowerCase()) ?? []).flatMap((own) => {
      const rivals = (this.rivalsFor.get(own.shared) ?? []).filter((rival) => rival.ioc !== own.ioc);
      return rivals.map((rival) => ({ ...own, ioc: rival.ioc }));
    });
    return [
      ...new Map(conflicts.map((conflict) => [`${conflict.ioc} ${conflict.device}`, conflict])).values(),
    ];
  }
}

export async function deployedClaims(configs: readonly ConfigMap[]): Promise<Claim[]> {
  const claims: Claim[][] = [];
  for (const { name, labels, data } of configs) {
    await yieldToOthers();
    // A broken file cannot have started an IOC, and must not hide the others.
    const values = await parseFields(data['config.yaml'] ?? '', name).catch((): Fields => ({}));
    // The file repeats the chart's values, which may hold the IOC's entry one level down.
    const config = { ...fieldsOf(values.epicsConfiguration), ...values };
    const ioc = labels.app ?? labels['app.kubernetes.io/instance'] ?? textOf(config.name) ?? name;
    claims.push(prefixClaims(ioc, config), hardwareClaims(ioc, hardwareOf(config)));
  }
  return claims.flat();
}

function hardwareClaims(ioc: string, addresses: readonly HardwareAddress[]): Claim[] {
  // Several IOCs may well run on one machine.
  const hardware = addresses.filter(({ kind }) => kind !== 'ioc_host');
  return hardware.map((address) => {
    const shared = labelOf(address).toLowerCase();
    return { ioc: ioc.toLowerCase(), device: address.device ?? shared, shared };
  });
}

function prefixClaims(ioc: string, config: Fields): Claim[] {
  // Without a prefix the name alone means nothing, so it is kept apart from those of other IOCs.
  const root = rootOf(config) ?? ioc;
  const names = entriesOf(config.devices).flatMap(({ name }) => textOf(name) ?? []);
  return names.map((device) => ({ ioc: ioc.toLowerCase(), device, shared: `${root}:${device}` }));
}

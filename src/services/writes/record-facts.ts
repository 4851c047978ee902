// What a PV's metadata does not tell, read from other fields of its record.
import type { ReadOptions } from '../../core/call.js';
import type { ElementType, Epics, Limits, PvDescription, PvValue } from '../../providers/epics/types.js';
import { failureError } from '../pvs/failures.js';
import { parsePvAddress } from './pv-address.js';
import type { ValueShape } from './values.js';

const STRING_FIELD_BYTES = 39;
const UNITS_FIELD_BYTES = 15;

/** Channel Access reports these element types as wider ones. */
const DISGUISED_TYPES: Record<string, ElementType> = {
  USHORT: 'uint16',
  ULONG: 'uint32',
  INT64: 'int64',
  UINT64: 'uint64',
};

type Fields = Record<string, PvValue | undefined>;

export interface RecordFacts {
  /** The real name behind an alias. For a server that has no records, the name as given. */
  record: string;
  shape: ValueShape;
  /** Why the record takes no put. Over pvAccess the IOC would report success, or hang the record. */
  blocked?: string;
}

export class RecordReader {
  constructor(
    private readonly epics: Epics,
    private readonly options: ReadOptions,
  ) {}

  async facts(pvs: readonly PvDescription[]): Promise<RecordFacts[]> {
    const identities = await this.fields(pvs, () => ['NAME', 'RTYP', 'DISP']);
    const sizes = await this.fields(pvs, (pv, index) => furtherFields(pv, identities[index] ?? {}));
    return pvs.map((pv, index) => {
      const fields = { ...identities[index], ...sizes[index] };
      const realName = mayBeCut(fields.NAME) ? fields.NAME$ : fields.NAME;
      const record = typeof realName === 'string' && realName ? realName : parsePvAddress(pv.name).record;
      return { record, shape: shapeOf(pv, fields), blocked: whyBlocked(pv, fields) };
    });
  }

  /**
   * The limits that the IOC enforces. Some records report their display range as control limits, so the
   * limit fields decide; where those cannot be read, the control limits stand.
   */
  async driveLimits(pvs: readonly PvDescription[]): Promise<(Limits | undefined)[]> {
    const isValue = (pv: PvDescription): boolean => parsePvAddress(pv.name).field === 'VAL';
    const drives = await this.fields(pvs, (pv) => (isValue(pv) ? ['DRVL', 'DRVH'] : []));
    const travels = await this.fields(pvs, (pv, index) =>
      isValue(pv) && drives[index]?.DRVH === undefined ? ['LLM', 'HLM'] : [],
    );
    return pvs.map((pv, index) => {
      const { DRVL, DRVH, LLM, HLM } = { ...drives[index], ...travels[index] };
      return limitsOf(DRVL, DRVH) ?? limitsOf(LLM, HLM) ?? pv.controlLimits;
    });
  }

  /** One batch for all PVs, each over the protocol that it is connected by. */
  private async fields(
    pvs: readonly PvDescription[],
    wanted: (pv: PvDescription, index: number) => string[],
  ): Promise<Fields[]> {
    const found: Fields[] = pvs.map(() => ({}));
    const asked = pvs.flatMap((pv, index) => {
      const { record } = parsePvAddress(pv.name);
      return wanted(pv, index).map((field) => ({
        index,
        field,
        name: `${pv.protocol}://${record}.${field}`,
      }));
    });
    const names = asked.map(({ name }) => name);
    const results = names.length > 0 ? await this.epics.read(names, this.options) : [];
    // An IOC that has stalled must not be mistaken for one whose records have no such fields.
    const stalled = results.find((result) => result.state === 'unresponsive');
    if (stalled?.state === 'unresponsive') throw failureError(stalled);
    asked.forEach(({ index, field }, position) => {
      const result = results[position];
      const fields = found[index];
      if (fields && result?.state === 'ok') fields[field] = result.text ?? result.value;
    });
    return found;
  }
}

function whyBlocked(pv: PvDescription, { RTYP, DISP = 0 }: Fields): string | undefined {
  const { field } = parsePvAddress(pv.name);
  if (Number(DISP) !== 0 && field !== 'DISP') {
    return 'its DISP field is set, so the IOC takes no writes to it.';
  }
  return RTYP === 'sel' && field === 'VAL' ? 'the value of a sel record can only be read.' : undefined;
}

function mayBeCut(text: PvValue | undefined): boolean {
  return typeof text === 'string' && text.length === STRING_FIELD_BYTES;
}

function limitsOf(low: PvValue | undefined, high: PvValue | undefined): Limits | undefined {
  return low === undefined || high === undefined ? undefined : [Number(low), Number(high)];
}

function furtherFields(pv: PvDescription, { NAME, RTYP }: Fields): string[] {
  const fields = mayBeCut(NAME) ? ['NAME$'] : [];
  if (parsePvAddress(pv.name).field !== 'VAL') return fields;
  if (/^(waveform|aai|aao)$/.test(String(RTYP))) fields.push('NELM', 'FTVL');
  if (/^(lsi|lso)$/.test(String(RTYP))) fields.push('SIZV');
  return fields;
}

function shapeOf(pv: PvDescription, { RTYP, NELM, FTVL, SIZV }: Fields): ValueShape {
  if (RTYP === undefined) return pv;
  const { field } = parsePvAddress(pv.name);
  const fieldBytes = field === 'EGU' ? UNITS_FIELD_BYTES : STRING_FIELD_BYTES;
  const textBytes = SIZV === undefined ? fieldBytes : Number(SIZV) - 1;
  const isLongString = pv.name.endsWith('$');
  const storedType =
    field === 'VAL' && String(RTYP).startsWith('int64') ? 'int64' : DISGUISED_TYPES[String(FTVL)];
  return {
    ...pv,
    elementType: storedType ?? pv.elementType,
    isWaveform: NELM !== undefined,
    travelsAsDouble: pv.elementType === 'float64',
    capacity: pv.capacity ?? (isLongString ? textBytes + 1 : Number(NELM ?? Infinity)),
    maxStringBytes: isLongString ? textBytes : Math.min(textBytes, fieldBytes),
  };
}

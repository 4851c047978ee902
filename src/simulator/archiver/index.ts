// The Archiver Appliance: raw retrieval, archiving status and requests to archive.
import type { TimeWindow } from '../../core/time.js';
import { archivedName } from '../../providers/archiver/names.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, type SimulatedRequest, serveHttp } from '../http-service.js';
import { RawWriter } from './raw-writer.js';
import { epochSeconds, storedSamples } from './stored-samples.js';
import type { ArchivedPv, ArchiverSpec, SimulatedGap } from './types.js';

const ISO_WITH_MILLISECONDS = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

interface SimulatedArchiver extends SimulatedBackend, ArchiverSpec {
  service: HttpService;
}

export async function startArchiver(spec: ArchiverSpec): Promise<SimulatedArchiver> {
  const service = await serveHttp((request) => answer(archiver, request));
  const env = { ARCHIVER_BASE_URL: service.url };
  const archiver = { ...spec, pvs: { ...spec.pvs }, service, env, close: service.close };
  return archiver;
}

function answer(archiver: ArchiverSpec, { path, query }: SimulatedRequest): SimulatedReply {
  const name = query.get('pv');
  if (archiver.hidesManagement && path.startsWith('/mgmt/')) return errorPage(404);
  if (!name) return errorPage(400);
  switch (path) {
    case '/retrieval/data/getData.raw':
      return retrieve(archiver, name, query);
    case '/retrieval/bpl/areWeArchivingPV':
      return { body: { status: String(Boolean(retrievable(archiver, name))) } };
    case '/mgmt/bpl/getPVStatus':
      return { body: name.split(',').map((pvName) => ({ pvName, ...statusOf(find(archiver, pvName)) })) };
    case '/mgmt/bpl/archivePV':
      return { body: name.split(',').map((pvName) => archive(archiver, archivedName(pvName))) };
    default:
      return errorPage(404);
  }
}

function retrieve(archiver: ArchiverSpec, name: string, query: URLSearchParams): SimulatedReply {
  const [from, to] = [query.get('from') ?? '', query.get('to') ?? ''];
  if (!ISO_WITH_MILLISECONDS.test(from) || !ISO_WITH_MILLISECONDS.test(to)) return errorPage(500);
  if (to < from) return errorPage(400);
  const pv = retrievable(archiver, name);
  if (!pv) return errorPage(404);
  const window = { start: Date.parse(from), end: Date.parse(to) };
  const body = rawReply(name, pv, window, archiver.omitsEarlierSample);
  return { body, headers: { 'content-type': 'application/x-protobuf' } };
}

function rawReply(name: string, pv: ArchivedPv, window: TimeWindow, omitsEarlier = false): Uint8Array {
  const labels = Object.fromEntries(pv.labels?.map((label, index) => [`ENUM_${index}`, label]) ?? []);
  let writer: RawWriter | undefined;
  for (const sample of storedSamples(pv, window)) {
    if (omitsEarlier && sample.time < window.start) continue;
    const { time, value } = sample;
    if (!writer) {
      writer = new RawWriter(name, pv.type ?? typeOf(pv, [value].flat()[0]), Array.isArray(value));
      // The real one sends its first header twice as well.
      for (const _copy of [1, 2]) writer.header(time, { EGU: pv.units, ...labels });
    }
    writer.sample(
      pv.labels && typeof value === 'string' ? { ...sample, value: pv.labels.indexOf(value) } : sample,
    );
  }
  const outage = outageOf(pv);
  if (outage) writer?.header(Date.now(), { cnxlostepsecs: epochSeconds(outage.start) });
  return writer?.finish() ?? new Uint8Array();
}

function typeOf(pv: ArchivedPv, element: unknown): NonNullable<ArchivedPv['type']> {
  if (pv.labels) return 'enum';
  return typeof element === 'string' ? 'string' : 'double';
}

function statusOf(pv: ArchivedPv | undefined): Record<string, string> {
  if (!pv) return { status: 'Not being archived' };
  if (pv.status) return { status: pv.status };
  if (pv.pausedAt !== undefined) return { status: 'Paused' };
  return { status: 'Being archived', connectionState: String(!outageOf(pv)) };
}

function archive(archiver: ArchiverSpec, pvName: string): Record<string, string> {
  if (find(archiver, pvName)) return { pvName, status: 'Already submitted' };
  archiver.pvs[pvName] = { status: 'Initial sampling' };
  return { pvName, status: 'Archive request submitted' };
}

function outageOf(pv: ArchivedPv): SimulatedGap | undefined {
  return pv.gaps?.find((gap) => gap.end === undefined);
}

function find({ pvs }: ArchiverSpec, name: string): ArchivedPv | undefined {
  return Object.hasOwn(pvs, name) ? pvs[name] : undefined;
}

function retrievable(archiver: ArchiverSpec, name: string): ArchivedPv | undefined {
  const pv = find(archiver, name);
  return pv?.status === 'Initial sampling' ? undefined : pv;
}

function errorPage(status: number): SimulatedReply {
  return { status, headers: { 'content-type': 'text/html' }, body: `<h1>HTTP Status ${status}</h1>` };
}

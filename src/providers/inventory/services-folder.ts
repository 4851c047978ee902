// An epics-containers repository: `services/<ioc>/config/ioc.yaml`, with `apps/values.yaml` beside it.
import { dirname, join } from 'node:path';
import { addUnder } from '../../core/collections.js';
import { invalid, messageOf } from '../../core/errors.js';
import { MEGABYTE, readTextFile } from '../../core/files.js';
import { addressesIn } from './addresses.js';
import { devfuncOf } from './device-functions.js';
import {
  EVERY_ZONE,
  entriesOf,
  type Fields,
  fieldsOf,
  flagOf,
  isDisabled,
  parseFields,
  textOf,
  textsOf,
  withoutFinalColon,
} from './fields.js';
import type { Beamline, InventoryDevice, Ioc } from './types.js';

const MAX_FILE_BYTES = MEGABYTE;
const DEPLOYMENT = '../apps/values.yaml';
const HOUSEKEEPING = /^(epics|autosave|devIocStats|iocStats|pvlogging)\./i;
const DEVGROUPS = Object.entries({
  mot: /motor|axis/i,
  cam: /^AD|camera|detector/,
  vac: /vacuum|gauge|pump/i,
  mag: /magnet|supply/i,
});

/** The files that describe the beamline, given the repository or its `services` folder. */
export async function filesOfFolder(path: string): Promise<{ folder: string; files: string[] }> {
  const { glob } = await import('tinyglobby');
  const patterns = ['*/config/ioc.yaml', '*/values.yaml', 'values.yaml', DEPLOYMENT];
  for (const folder of [join(path, 'services'), path]) {
    const files = await glob(patterns, { cwd: folder, expandDirectories: false });
    if (files.some((file) => serviceOf(file))) return { folder, files: files.sort() };
  }
  throw invalid(`${path} holds no <ioc>/config/ioc.yaml. Name a services folder or an epik8s file.`);
}

export async function readServicesFolder(folder: string, files: readonly string[]): Promise<Beamline> {
  const beamline: Beamline = { source: 'yaml', iocs: [], devices: [], notes: [], complete: true };
  const contents = new Map<string, Fields>();
  for (const file of files) {
    try {
      contents.set(file, await parseFields(await readTextFile(join(folder, file), MAX_FILE_BYTES), file));
    } catch (error) {
      beamline.notes.push(`Skipped: ${messageOf(error)}`);
    }
  }
  const deployment = contents.get(DEPLOYMENT) ?? {};
  const shared = fieldsOf(contents.get('values.yaml')?.global);

  const paths = new Set(files);
  for (const name of new Set(files.flatMap((file) => serviceOf(file) ?? []))) {
    const values = contents.get(`${name}/values.yaml`) ?? {};
    const configuration = `${name}/config/ioc.yaml`;
    // Gateways and displays are services too.
    if (!paths.has(configuration) && !('ioc-instance' in values)) continue;
    const deployed = fieldsOf(fieldsOf(deployment.services)[name]);
    const entities = entriesOf(contents.get(configuration)?.entities).filter((entity) => !isOff(entity));
    const ioc: Ioc = {
      name,
      namespace: textOf(
        fieldsOf(deployed.destination).namespace ?? fieldsOf(deployment.destination).namespace,
      ),
      beamline: textOf(shared.domain ?? shared.beamline),
      disabled: [deployed, values, fieldsOf(values.global), fieldsOf(values['ioc-instance'])].some(isOff),
      // In an entity, `host` is the hardware's.
      addresses: entities.flatMap(({ host, ...entity }) => addressesIn({ server: host, ...entity })),
    };
    beamline.iocs.push(ioc);
    beamline.devices.push(...devicesOf(ioc, entities, beamline.notes));
  }
  return beamline;
}

function serviceOf(file: string): string | undefined {
  return dirname(file) === '.' || file === DEPLOYMENT ? undefined : file.split('/')[0];
}

function isOff(fields: Fields): boolean {
  return isDisabled(fields) || flagOf(fields.removed) === true || flagOf(fields.entity_enabled) === false;
}

function devicesOf(ioc: Ioc, entities: Fields[], notes: string[]): InventoryDevice[] {
  const byId = new Map<string, Fields[]>();
  for (const entity of entities) addUnder(byId, textsOf([entity.controllerName, entity.name]), entity);
  const controllerOf = (axis: Fields): Fields | undefined => {
    const id = textOf(axis.controller ?? axis.Controller);
    return id ? byId.get(id)?.[0] : undefined;
  };
  const controllers = new Set(entities.map(controllerOf));

  const devices = entities.flatMap((entity) => {
    // An areaDetector plugin is part of its camera.
    const isPart = 'NDARRAY_PORT' in entity || controllers.has(entity);
    if (isPart || HOUSEKEEPING.test(textOf(entity.type) ?? '')) return [];
    const variables = { ioc_name: ioc.name, ...entity, controller: controllerOf(entity) };
    const head = render(entity.P ?? entity.device ?? entity.prefix ?? variables.controller?.P, variables);
    const tail = render(entity.M ?? entity.R ?? entity.Q, variables);
    if (!head) return [];
    if (!`${head}${tail}`.includes('{{')) return deviceOf(ioc, entity, head, tail);
    notes.push(`${ioc.name}: the prefix ${head}${tail} has an expression that only ibek can work out.`);
    return [];
  });
  const distinct = [...Map.groupBy(devices, ({ prefix }) => prefix).values()].flatMap(
    ([first]) => first ?? [],
  );
  if (distinct.length > 0) return distinct;
  return [{ name: ioc.name, otherNames: [], ioc, zones: [EVERY_ZONE], isWholeIoc: true }];
}

function deviceOf(ioc: Ioc, entity: Fields, head: string, tail: string): InventoryDevice {
  const prefix = withoutFinalColon(head + tail);
  const lastSegment = prefix.slice(prefix.lastIndexOf(':') + 1);
  // `QF12` is a name, while `X` and `DET` mean nothing alone.
  const name = /\d/.test(lastSegment) ? lastSegment : prefix;
  const devtype = textOf(entity.type);
  const devgroup = 'M' in entity ? 'mot' : DEVGROUPS.find(([, mark]) => mark.test(devtype ?? ''))?.[0];
  return {
    name,
    otherNames: [textOf(entity.name) ?? []].flat(),
    prefix,
    iocprefix: withoutFinalColon(head),
    ioc,
    devgroup,
    devtype,
    devfunc: devfuncOf(devgroup, name),
    description: textOf(entity.DESC ?? entity.desc ?? entity.description),
    zones: [EVERY_ZONE],
  };
}

/** Fills in the simple expressions, such as `{{ ioc_name | upper }}` and `{{ controller.P }}`. */
function render(template: unknown, variables: Fields): string {
  const expression = /\{\{\s*([\w.]+)\s*(?:\|\s*(upper|lower)\s*)?\}\}/g;
  const text = (textOf(template) ?? '').replace(/_global\.get_env\(.IOC_NAME.\)/g, 'ioc_name');
  return text.replace(expression, (whole, path: string, filter: string | undefined) => {
    const value = textOf(path.split('.').reduce<unknown>((holder, key) => fieldsOf(holder)[key], variables));
    if (value === undefined || !filter) return value ?? whole;
    return filter === 'upper' ? value.toUpperCase() : value.toLowerCase();
  });
}

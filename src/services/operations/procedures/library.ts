// The site's procedure files. They are read anew for every call, so that what runs is what is on disk.
import { readdir } from 'node:fs/promises';
import { join, parse } from 'node:path';
import {
  ArgusError,
  type Backend,
  BackendError,
  configured,
  invalid,
  messageOf,
  systemCodeOf,
} from '../../../core/errors.js';
import { MEGABYTE, readTextFile } from '../../../core/files.js';
import { listed, shorten } from '../../../core/text.js';
import { checkYaml, parseYaml, type YamlFile } from '../../../core/yaml.js';
import { hashOf } from '../../writes/plan.js';
import { bodySchema, headSchema, type Parameter, type ProcedureBody } from './format.js';
import { type Argument, filledIn, sampleOf } from './parameters.js';

const PROCEDURES: Backend = {
  code: 'procedures',
  label: 'The procedure folder',
  setting: 'ARGUS_PROCEDURES_PATH',
};
const MAX_FILE_BYTES = MEGABYTE / 4;

export interface Procedure {
  name: string;
  description: string;
  parameters: Record<string, Parameter>;
  /** Of its whole text. */
  fileHash: string;
  resolve(args: ReadonlyMap<string, Argument>): ProcedureBody;
}

export interface ProcedureList {
  procedures: (Pick<Procedure, 'name' | 'description' | 'parameters'> & { steps: string[] })[];
  faulty: { file: string; error: string }[];
}

export class ProcedureLibrary {
  constructor(private readonly folder: string | undefined) {}

  async list(offset: number): Promise<ProcedureList> {
    const list: ProcedureList = { procedures: [], faulty: [] };
    const files = await this.files();
    for (const file of files) {
      try {
        const { name, description, parameters, sample } = await this.load(file, files);
        list.procedures.push({ name, description, parameters, steps: sample.steps.map((step) => step.do) });
      } catch (error) {
        list.faulty.push({ file, error: messageOf(error) });
      }
    }
    return { ...list, procedures: list.procedures.slice(offset) };
  }

  /** The name is looked up among the folder's files, and never becomes part of a path. */
  async get(name: string): Promise<Procedure> {
    const files = await this.files();
    const file = files.find((candidate) => isNamed(candidate, name));
    if (file) return this.load(file, files);
    const names = files.map((candidate) => parse(candidate).name);
    throw new ArgusError(
      'procedure_not_found',
      `There is no procedure "${shorten(name, 80)}". There are: ${listed(names, 40) || 'none'}.`,
    );
  }

  private async files(): Promise<string[]> {
    const names = await readdir(configured(this.folder, PROCEDURES)).catch((error: unknown) => {
      const message = `The procedure folder cannot be read (${systemCodeOf(error)}). Correct ${PROCEDURES.setting}.`;
      throw new BackendError(PROCEDURES, 'unavailable', message);
    });
    return names.filter((name) => /^[^.].*\.ya?ml$/i.test(name)).sort();
  }

  private async load(fileName: string, files: string[]): Promise<Procedure & { sample: ProcedureBody }> {
    const { name } = parse(fileName);
    const namesakes = files.filter((other) => isNamed(other, name));
    if (namesakes.length > 1) throw invalid(`${listed(namesakes)} name the same procedure. Keep one.`);
    const text = await readProcedure(configured(this.folder, PROCEDURES), fileName);
    const file = await parseYaml(text, fileName);
    const { description, parameters } = checkYaml(file, headSchema);
    const spelled = (await parseYaml(text, fileName, { asText: true })).value;
    const resolve: Procedure['resolve'] = (args) => checkYaml(filledIn(file, spelled, args), bodySchema);
    return {
      name,
      description,
      parameters,
      fileHash: hashOf(text),
      resolve,
      sample: resolve(samplesOf(parameters, file)),
    };
  }
}

async function readProcedure(folder: string, fileName: string): Promise<string> {
  try {
    return await readTextFile(join(folder, fileName), MAX_FILE_BYTES);
  } catch (error) {
    if (error instanceof ArgusError) throw error;
    throw invalid(`${fileName} cannot be read (${systemCodeOf(error)}).`);
  }
}

function isNamed(file: string, name: string): boolean {
  return parse(file).name.toLowerCase() === name.toLowerCase();
}

function samplesOf(parameters: Record<string, Parameter>, file: YamlFile): Map<string, Argument> {
  const samples = new Map<string, Argument>();
  for (const [name, parameter] of Object.entries(parameters)) {
    try {
      samples.set(name, sampleOf(name, parameter));
    } catch (error) {
      throw invalid(
        `${file.source}, line ${file.lineOf(['parameters', name, 'default'])}: ${messageOf(error)}`,
      );
    }
  }
  return samples;
}

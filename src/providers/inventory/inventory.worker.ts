// Parses one large beamline file. The answer is JSON, which the main thread takes in much faster than objects.
import { parentPort, workerData } from 'node:worker_threads';
import { parseFields } from './fields.js';

parentPort?.postMessage(JSON.stringify(await parseFields(workerData.text, workerData.source)));

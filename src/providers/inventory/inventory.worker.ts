// Parses one large beamline file, which would otherwise hold up every call for seconds.
import { parentPort, workerData } from 'node:worker_threads';
import { parseEpik8s } from './epik8s.js';

parentPort?.postMessage(await parseEpik8s(workerData.text, workerData.source));

// Redacts one long text, which would otherwise hold up every other call.
import { parentPort, workerData } from 'node:worker_threads';
import { redactText } from '../../core/redaction.js';

parentPort?.postMessage(redactText(workerData));

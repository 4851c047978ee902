import { execSync } from 'node:child_process';
import { bundle } from './bundle.js';

await bundle();
if (process.argv.includes('--types')) {
  execSync('tsc --declaration --emitDeclarationOnly --outDir dist/types', { stdio: 'inherit' });
}

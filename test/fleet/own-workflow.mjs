import { resolveSpec } from '../../dist/workflows/index.js';

export async function strategyOf(request) {
  return resolveSpec(request).strategy;
}

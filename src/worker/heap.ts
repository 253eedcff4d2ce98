import { setFlagsFromString } from 'node:v8';

const FLAG = '--heap-growing-percent';

/**
 * On a large machine V8 lets a heap grow to four times its live size, and a worker makes garbage of every prompt. This
 * holds for the whole process, so a value on Node's command line is left as it is.
 */
export function limitHeapGrowth(): void {
  if (!process.execArgv.some((word) => word.startsWith(FLAG))) setFlagsFromString(`${FLAG}=50`);
}

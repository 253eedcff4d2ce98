import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';

const CLOSE_ON_EXEC = 0o2000000;
const FIRST_SPARE = 4;

let masks: (number | 'ignore')[] | undefined;

/**
 * The rest of a `stdio` list, from descriptor 4. Files and sockets that this process's own parent left open would
 * be usable inside the sandbox, so /dev/null replaces each.
 */
export function maskInheritedDescriptors(): (number | 'ignore')[] {
  if (masks) return masks;
  const open = existsSync('/proc/self/fdinfo') ? readdirSync('/proc/self/fdinfo').map(Number) : [];
  const inherited = open.filter((descriptor) => descriptor >= FIRST_SPARE && survivesExec(descriptor));
  const nothing = inherited.length > 0 ? openSync('/dev/null', 'r') : 'ignore';
  const length = Math.max(0, ...inherited.map((descriptor) => descriptor + 1 - FIRST_SPARE));
  masks = Array.from({ length }, (_, index) => (inherited.includes(index + FIRST_SPARE) ? nothing : 'ignore'));
  return masks;
}

function survivesExec(descriptor: number): boolean {
  try {
    const flags = /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // This was the descriptor of the directory listing, which is now closed.
    return false;
  }
}

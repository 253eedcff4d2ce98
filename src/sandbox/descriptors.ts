import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';

const CLOSE_ON_EXEC = 0o2000000;
const FIRST_SPARE = 4;

let covers: (number | 'ignore')[] | undefined;

/**
 * The rest of a `stdio` list, from descriptor 4. Files and sockets that this process's own parent left open would
 * pass through every wall of the sandbox, so /dev/null takes the place of each.
 */
export function coverInheritedDescriptors(): (number | 'ignore')[] {
  if (covers) return covers;
  const open = existsSync('/proc/self/fdinfo') ? readdirSync('/proc/self/fdinfo').map(Number) : [];
  const inherited = open.filter((descriptor) => descriptor >= FIRST_SPARE && survivesExec(descriptor));
  const nothing = inherited.length > 0 ? openSync('/dev/null', 'r') : 'ignore';
  const length = Math.max(0, ...inherited.map((descriptor) => descriptor + 1 - FIRST_SPARE));
  covers = Array.from({ length }, (_, index) => (inherited.includes(index + FIRST_SPARE) ? nothing : 'ignore'));
  return covers;
}

function survivesExec(descriptor: number): boolean {
  try {
    const flags = /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // The listing's own descriptor, closed since.
    return false;
  }
}

import { applyPatch, parsePatch, structuredPatch } from 'diff';

/** New contents by file name. */
export type Edits = Map<string, string>;
/** A file's content before any edit; undefined if there is no such file. */
export type ReadOriginal = (name: string) => string | undefined;

/** A unified diff. It omits `diff --git` lines, which would make git resolve paths from the repository's root. */
export function patchOf(edits: Edits, original: ReadOriginal): string {
  const files = [...edits.keys()].sort().flatMap((name) => {
    const before = original(name);
    const { hunks } = structuredPatch(name, name, before ?? '', edits.get(name) ?? '', '', '', { context: 3 });
    const end = name.includes(' ') ? '\t' : '';
    const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
    const body = hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]);
    const header = [before === undefined ? '--- /dev/null' : `--- a/${name}${end}`, `+++ b/${name}${end}`];
    return body.length === 0 ? [] : [...header, ...body];
  });
  return files.join('\n');
}

/** The reverse of `patchOf`. */
export function editsOf(patch: string, original: ReadOriginal): Edits {
  const edits: Edits = new Map();
  for (const file of patch ? parsePatch(`${patch}\n`) : []) {
    const name = file.newFileName?.slice(2) ?? '';
    const content = applyPatch(original(name) ?? '', file, { autoConvertLineEndings: false });
    if (content === false) throw new Error(`The snapshot of ${name} has been changed, so the patch no longer fits it.`);
    edits.set(name, content);
  }
  return edits;
}

import { applyPatch, parsePatch, structuredPatch } from 'diff';

/** New contents by file name; null for a file that is deleted. */
export type Edits = Map<string, string | null>;
/** A file's content before any edit; undefined if there is no such file. */
export type ReadOriginal = (name: string) => string | undefined;

const GIT_HEADER = 'diff --git ';

/**
 * A unified diff. It omits `diff --git` lines, which would make git resolve paths from the repository's root. Only the
 * deletion of an empty file has no other form. Those come last, or git would read the next file's header as theirs.
 */
export function patchOf(edits: Edits, original: ReadOriginal): string {
  const names = [...edits.keys()].sort();
  const files = names.flatMap((name) => {
    const before = original(name);
    const { hunks } = structuredPatch(name, name, before ?? '', edits.get(name) ?? '', '', '', { context: 3 });
    const end = name.includes(' ') ? '\t' : '';
    const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
    const body = hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]);
    const header = [
      before === undefined ? '--- /dev/null' : `--- a/${name}${end}`,
      edits.get(name) === null ? '+++ /dev/null' : `+++ b/${name}${end}`,
    ];
    return body.length === 0 ? [] : [...header, ...body];
  });
  const emptyFiles = names
    .filter((name) => edits.get(name) === null && original(name) === '')
    .map((name) => `${GIT_HEADER}a/${name} b/${name}\ndeleted file mode 100644\nindex e69de29..0000000`);
  return [...files, ...emptyFiles].join('\n');
}

/** The reverse of `patchOf`. */
export function editsOf(patch: string, original: ReadOriginal): Edits {
  const edits: Edits = new Map();
  const [files = '', ...emptyFiles] = `\n${patch}`.split(`\n${GIT_HEADER}`);
  for (const file of files.trim() ? parsePatch(`${files.slice(1)}\n`) : []) {
    const isDeleted = file.newFileName === '/dev/null';
    const name = (isDeleted ? file.oldFileName : file.newFileName)?.slice(2) ?? '';
    const content = applyPatch(original(name) ?? '', file, { autoConvertLineEndings: false });
    if (content === false) throw new Error(`The snapshot of ${name} has been changed, so the patch no longer fits it.`);
    edits.set(name, isDeleted ? null : content);
  }
  for (const header of emptyFiles) {
    const name = /^a\/(.+) b\/\1\ndeleted file/.exec(header)?.[1];
    if (name === undefined || original(name) !== '')
      throw new Error(`The patch does not fit the snapshot at "${GIT_HEADER}${header.split('\n')[0]}".`);
    edits.set(name, null);
  }
  return edits;
}

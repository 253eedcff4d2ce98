import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CLI, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const root = fileURLToPath(new URL('../..', import.meta.url));
const readme = readFileSync(join(root, 'README.md'), 'utf8');
const blocks = (language) =>
  [...readme.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g'))].map(([, code]) => code);
cpSync(join(root, 'examples'), join(lab.folder, 'examples'), { recursive: true });
cpSync(join(root, 'docs/runs.md'), join(lab.folder, 'docs/runs.md'));
mkdirSync(join(lab.folder, 'node_modules/.bin'), { recursive: true });
symlinkSync(root, join(lab.folder, 'node_modules/autoreason'));
symlinkSync(CLI, join(lab.folder, 'node_modules/.bin/autoreason'));

const NOTICE =
  'The library is closed on Monday 3 March. The roof is being repaired. It opens again on Tuesday at 9 am.';
const WRONG_NOTICES = [
  NOTICE.replace('9 am', '10 am'),
  NOTICE.replace('is closed', 'is not closed'),
  NOTICE.replace('being repaired', 'repaired'),
  `${NOTICE} Fines are waived that week.`,
];

/** The model writes each wrong notice before the right one. */
async function inLab(program, ...args) {
  const notices = [...WRONG_NOTICES];
  const model = await lab.model({
    peak: 0,
    script: ({ role, prompt }) =>
      role === 'author' && prompt.includes('The roof is') ? (notices.shift() ?? NOTICE) : undefined,
  });
  const PATH = `${join(lab.folder, 'node_modules/.bin')}:${lab.env.PATH}`;
  const env = { ...lab.env, ...model.env, AUTOREASON_MODEL: 'gpt-4o-mini', PATH };
  return promisify(execFile)(program, args, { cwd: lab.folder, env });
}

slowTest(
  "the README's commands and its program run",
  async () => {
    const commands = blocks('sh')
      .flatMap((block) => block.split('\n'))
      .filter((line) => line.startsWith('autoreason '));
    expect(commands.length).toBeGreaterThan(4);
    await inLab('sh', '-ec', commands.join('\n'));
    expect(['notice.html', 'described.csv'].map((name) => existsSync(join(lab.folder, name)))).toEqual([true, true]);
    const program = lab.write('readme.mjs', `${blocks('js')[0]}console.log(stopReason, text);`);
    expect((await inLab(process.execPath, program)).stdout).toMatch(/^converged Simulated/);
  },
  300_000,
);

test('npm start gives the notice whose facts are right, and says what to try next', async () => {
  const { stdout, stderr } = await inLab(process.execPath, join(root, 'scripts/start.mjs'));
  expect([stdout.trim(), stderr]).toEqual([NOTICE, expect.stringContaining('What to try next')]);
});

test.each([
  ['examples/demo.mjs', /simulated.*3 of 3 pages refined.*autoreason review docs-/s],
  ['examples/library.mjs', /^completed \(converged\)/],
])('%s runs', async (path, output) => {
  expect((await inLab(process.execPath, join(root, path))).stdout).toMatch(output);
});

test('every link between the pages leads to a file and a heading', () => {
  const pages = [
    'README.md',
    ...readdirSync(join(root, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchors = (path) =>
    (readFileSync(path, 'utf8').match(/^#+ .*/gm) ?? []).map((line) =>
      line
        .replace(/^#+ |[^\w -]/g, '')
        .toLowerCase()
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, file, anchor]) => {
        const path = file ? join(root, dirname(page), file) : join(root, page);
        return existsSync(path) && (!anchor || anchors(path).includes(anchor)) ? [] : `${page} ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});

// One job for each strategy, and for each state that an upgrade can find a job in. A job's id is also its model's name.
// The committed fixtures were recorded from these, so do not change one.

const TASK = 'Write a notice in exactly 2 sections. Use only these facts: the office closes on Friday.';
const fenced = (info, text) => `Try this.\n\`\`\`${info}\n${text}\n\`\`\``;
const hopsIn = ({ prompt }) => prompt.match(/^<hop /gm)?.length ?? 0;
const onDraft = (number) => (call) => call.draft?.startsWith(`Simulated draft ${number}`);
const isSecondPanel = ({ role, prompt }) => role === 'judge' && prompt.includes('Simulated draft 2');
const isThirdJudge = ({ role }, earlier) =>
  role === 'judge' && earlier.filter((call) => call.role === role).length >= 2;
const rows = (count, more) => Array.from({ length: count }, (_, row) => ({ task: `${TASK} Row ${row + 1}.`, ...more }));

const TESTS = { visible: [{ stdin: '2', stdout: '4' }], hidden: [{ stdin: '5', stdout: '10' }] };
const times = (factor) => fenced('js', `console.log(require('fs').readFileSync(0, 'utf8') * ${factor})`);
const SENTENCE = 'The office closes on Friday at noon';

/** Files that the jobs read, by their path in the working folder. */
export const FILES = {
  'library/hours.md': `${SENTENCE}. It opens again on Monday.\n`,
  'project/sum.sh': 'echo $(( $1 - $2 ))\n',
  'project/check.sh': 'test "$(sh sum.sh 2 3)" = 5\n',
};

export const CONFIG = {
  prices: { 'cost-cap': { input: 3, output: 15 } },
  verifiers: { library: { type: 'folder', path: 'library' } },
};

/**
 * `request`, `batch` or `command` starts the job. `reply` overrides the scripted model. A call for which `hold` is true
 * is never answered while the job is recorded. `cap` is set so that the first panel fits with nothing to spare.
 * `steer` runs once a call is held, and `goOn` after the upgrade.
 */
export const SCENARIOS = {
  autoreason: {
    request: {
      task: TASK,
      reference: 'It closes at noon.',
      scope: { deliverable: 'A notice.', structure: 'Two parts.', facts: ['Friday.'], changes: ['Shorten it.'] },
      maxPasses: 2,
    },
    hold: isSecondPanel,
  },
  'self-refine': {
    request: {
      task: TASK,
      strategy: 'self-refine',
      evaluate: true,
      evaluators: 1,
      examples: { draft: [{ task: 'Greet.', draft: 'Hello.' }] },
    },
    reply: ({ role, body, draft }) =>
      role === 'feedback' && !body.response_format && onDraft(0)({ draft }) ? 'No JSON.' : undefined,
    hold: ({ role }) => role === 'judge',
  },
  conservative: {
    request: {
      task: `${TASK}\nWords: office, close`,
      draft: 'The office closes. <keep>Call 12.</keep>',
      strategy: 'conservative',
      maxPasses: 2,
      repairs: 1,
      checks: {
        maxWords: 50,
        minWords: 2,
        sections: ['Hours'],
        required: ['Friday', { word: 'open' }],
        forbidden: [{ pattern: 'soon' }],
        wordList: 'Words',
        jsonSchema: { type: 'object' },
        preserve: ['numbers', 'marked'],
        noNewFigures: true,
      },
    },
    hold: onDraft(3),
  },
  improve: { request: { task: TASK, strategy: 'improve', maxPasses: 3 }, hold: onDraft(2) },
  'harsh-critic': {
    request: { task: TASK, strategy: 'harsh-critic', maxPasses: 2, checks: { claims: true } },
    reply: (call) =>
      call.role === 'checker' && onDraft(1)(call)
        ? '{"unsupported": [{"quote": "draft", "reason": "No fact says so."}]}'
        : undefined,
    hold: onDraft(3),
  },
  'critique-revise': { request: { task: TASK, strategy: 'critique-revise', maxPasses: 2 }, hold: onDraft(1) },
  single: {
    request: { task: TASK, strategy: 'single', maxTokens: 100 },
    reply: ({ body }) => (body.max_tokens < 400 ? { finishReason: 'length' } : undefined),
    hold: ({ body }) => body.max_tokens >= 400,
  },
  'best-of-n': {
    request: { task: `${TASK}\nWords: script`, strategy: 'best-of-n', checks: { wordList: 'Words', claims: true } },
    reply: ({ role }, earlier) => (role === 'author' ? `A script wrote sample ${earlier.length}.` : undefined),
    hold: isThirdJudge,
  },
  code: {
    request: { task: 'Print the double of a number.', strategy: 'code', language: 'js', tests: TESTS },
    reply: ({ role, prompt }) =>
      role === 'programmer' ? times(prompt.includes('* 4') ? 2 : prompt.includes('* 3') ? 4 : 3) : undefined,
    hold: ({ prompt }) => prompt.includes('* 4'),
  },
  reason: {
    request: { task: 'What is 6 times 7?', strategy: 'reason', verifier: 'javascript', reasks: 0, maxPasses: 6 },
    reply: (call) =>
      call.prompt.includes('No further check')
        ? 'FINAL: 42'
        : [
            `\`\`\`js\n// ${'long '.repeat(1700)}\nprocess.exit(1)\n\`\`\``,
            'Let me think.',
            `${fenced('js', 'console.log(6 * 7)')}\nFINAL: 41`,
            'FINAL: 40',
            fenced('js', 'console.log(42)'),
            fenced('js', 'console.log(7 * 6)'),
          ][hopsIn(call)],
    hold: ({ prompt }) => prompt.includes('No further check'),
  },
  research: {
    request: { task: 'When does the office close?', strategy: 'reason', verifier: 'library' },
    reply: (call) =>
      [
        fenced('text', 'office closes'),
        'FINAL: "The office never closes" [hours.md]',
        `FINAL: "${SENTENCE}" [hours.md]`,
      ][hopsIn(call)],
    hold: (call) => hopsIn(call) === 2,
  },
  debug: {
    command: ['debug', '--path', 'project', '--test', 'sh check.sh', '--allow', 'sum.sh'],
    reply: (call) =>
      [
        fenced('read', 'sum.sh'),
        'FINAL: It is fixed.',
        fenced('sh', '# sum.sh\necho 6'),
        fenced('diff', '--- a/sum.sh\n+++ b/sum.sh\n@@\n-echo $(( $1 - $2 ))\n+echo $(( $1 + $2 ))'),
      ][hopsIn(call)],
    hold: (call) => hopsIn(call) === 3,
  },
  'token-cap': { request: { task: TASK, maxPasses: 1 }, cap: 'maxTotalTokens', hold: isThirdJudge },
  'cost-cap': { request: { task: TASK, maxPasses: 1 }, cap: 'maxCost', hold: isThirdJudge },
  parked: {
    command: ['run', '--task', TASK, '--max-passes', '1'],
    refuse: ({ role }) => role === 'synthesizer',
  },
  guided: {
    request: { task: TASK, maxPasses: 2 },
    hold: (call, earlier) => earlier.length === 1 || isSecondPanel(call),
    async steer(job, answer) {
      await job.guide('Be polite.');
      answer();
    },
  },
  // These two end amid a pass, so its answers are saved for the next execution.
  extended: {
    request: { task: TASK, maxPasses: 1 },
    hold: ({ role }, earlier) => (role === 'synthesizer' && earlier.length === 3) || role === 'judge',
    async steer(job) {
      await job.stop();
      await job.extend({ passes: 1 });
    },
  },
  stopped: {
    request: { task: TASK, maxPasses: 1 },
    hold: ({ role }) => role === 'synthesizer',
    steer: (job) => job.stop(),
    goOn: (job) => job.extend({ passes: 1 }),
  },
  'mid-batch': {
    batch: { input: rows(5), strategy: 'critique-revise', maxPasses: 1, maxTokens: 200, maxTotalTokens: 6000 },
    concurrency: 2,
    hold: ({ prompt, role }) => role === 'critic' && /Row [34]/.test(prompt),
  },
  'mid-comparison': {
    batch: {
      input: rows(2),
      strategy: 'compare',
      strategies: ['autoreason', 'self-refine'],
      maxTokens: 300,
      sameTokens: 4000,
      evaluators: 1,
    },
    concurrency: 1,
    hold: (call) => call.prompt.includes('Row 2') && call.role === 'feedback',
  },
  'scored-comparison': {
    batch: {
      input: rows(2, { answer: '4' }),
      strategy: 'compare',
      strategies: ['code', 'improve'],
      language: 'js',
      tests: TESTS,
      maxPasses: 1,
    },
    concurrency: 1,
    reply: ({ role, draft }) => (role === 'critic' ? undefined : times(draft ? 2 : 3)),
    hold: ({ prompt, draft }) => prompt.includes('Row 2') && draft !== undefined,
  },
};

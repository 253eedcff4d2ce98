export const TOURNAMENT_PROMPTS = {
  critic: `{{task}}

{{reference}}You are a critic. List the real problems in the draft below as an answer to this task: errors, gaps, broken constraints, weak reasoning, padding. Number them, and point to the passage that each concerns. Name problems only. Propose no fixes and write no new text.

{{draft}}`,
  author: `{{task}}

Revise the draft below so that it answers each problem in the critique. Leave sound parts as they are, and stay within the task. In your notes, say for each change which problem it fixes.

{{draft}}

{{critique}}`,
  synthesizer: `{{task}}

Below are two attempts at this task, in random order and of equal standing. Write one text that takes the stronger treatment of each point, whichever attempt has it. Choose; do not average, and do not pile one on the other.

{{versions}}`,
};

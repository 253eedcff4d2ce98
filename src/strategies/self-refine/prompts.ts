export const FEEDBACK_PROMPT = `{{task}}

{{reference}}Assess the draft below; do not rewrite it. Score it from 1 to 5 on each criterion, where the rubric says what earns a 5. For each score under 5, give an issue that quotes the draft's exact words and says what to change. If the draft needs no change, give no issues.

{{rubric}}

{{examples}}{{draft}}`;

export const REFINE_PROMPT = `{{task}}

Act as an editor of the draft below. Fix each listed issue. Keep every passage that no issue touches, add no claim beyond what a fix needs, and do not bring back a fault from an earlier round.

{{examples}}{{history}}{{draft}}

{{issues}}`;

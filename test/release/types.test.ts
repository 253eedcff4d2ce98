import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';

// The build strips internal declarations, which could leave another one pointing at nothing.
test("the built declarations compile in a user's strict program", async () => {
  const cwd = fileURLToPath(new URL('consumer', import.meta.url));
  const { stdout, exitCode } = await execa({ cwd, preferLocal: true, reject: false })`tsc --noEmit`;
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 });
});

/** Each folder of `src`, and the other folders that it may import. Type-only and dynamic imports count too. */
const LAYERS = {
  core: '',
  strategies: 'core',
  workflows: 'core strategies',
  files: 'core',
  http: 'core',
  local: 'core files',
  config: 'core strategies files',
  store: 'core files',
  sandbox: 'core files local',
  temporal: 'core files local config',
  providers: 'core files local config',
  tools: 'core files local config sandbox',
  notices: 'core files config providers',
  activities: 'core strategies files config store temporal providers tools notices',
  worker: 'core files config temporal activities',
  report: 'core strategies',
  client: 'core strategies files local config store sandbox temporal providers tools notices activities worker report',
  mcp: 'core strategies http client',
  review: 'core files http store report client',
  cli: 'core strategies files config notices worker report client mcp review',
  testing: 'core local config temporal activities worker',
};

const inFolders = (names) => `^src/(${names.trim().replaceAll(' ', '|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, allowed]) =>
      forbid(
        `layer-${layer}`,
        { path: inFolders(layer) },
        { path: '^src/', pathNot: inFolders(`${layer} ${allowed}`) },
      ),
    ),
    {
      name: 'folder-not-in-layers',
      severity: 'error',
      from: {},
      // Only a rule on dependents matches a file that imports nothing, and such a rule must have a count (100 at most).
      module: { path: '^src/', pathNot: inFolders(Object.keys(LAYERS).join(' ')), numberOfDependentsLessThan: 100 },
    },
    forbid('no-circles', {}, { circular: true }),
    // An import that does not resolve would escape every other rule.
    forbid('no-unresolved', {}, { couldNotResolve: true }),
    forbid('no-node', { path: inFolders('core strategies workflows') }, { dependencyTypes: ['core'] }),
    forbid('no-temporal', { path: inFolders('core strategies') }, { path: '/@temporalio/' }),
    forbid('workflow-api-only-in-workflows', { pathNot: inFolders('workflows') }, { path: '/@temporalio/workflow/' }),
    forbid(
      'format-1-only-for-old-runs',
      { pathNot: '^src/workflows/(index\\.ts$|run/|format-1/)' },
      { path: '^src/workflows/format-1/' },
    ),
  ],
  options: {
    // TypeScript 7 has no compiler API for the default parser to call. With swc, a .cts file is read only if the
    // command names it.
    parser: 'swc',
    // swc is not told to read JSX. scripts/build-page.mjs checks what the review page imports, and biome its circles.
    exclude: { path: '\\.tsx$' },
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};

export type ProgramName = 'temporal' | 'ollama' | 'bwrap';

export interface Program {
  title: string;
  command: string;
  /** The variable that names the user's own copy. */
  setting: string;
  /** What is installed when the user has no copy. It also names the folder in the cache. */
  version: string;
  /** A copy on PATH is used only if the version that `printed` finds in its `--version` is in this semver range. */
  works?: { printed: RegExp; of: string; range: string };
  /** The conda-forge package, where this system has one. */
  conda?: string;
  /** The makers' own archive for this system, and the list of SHA-256 sums beside it. */
  release?: { archive: string; checksums: string };
  remedy: string;
}

const TEMPORAL = '1.7.0';
const OLLAMA = '0.24.0';
const BUBBLEWRAP = '0.11';

export function programsFor(platform: NodeJS.Platform, nodeArch: string): Record<ProgramName, Program> {
  const arch = { x64: 'amd64', arm64: 'arm64' }[nodeArch];
  const release = (base: string, checksums: string, archives: Record<string, string>): Program['release'] =>
    arch && archives[platform]
      ? { archive: `${base}/${archives[platform]}`, checksums: `${base}/${checksums}` }
      : undefined;
  return {
    temporal: {
      title: 'The Temporal CLI',
      command: 'temporal',
      setting: 'AUTOREASON_TEMPORAL_BIN',
      version: TEMPORAL,
      // The server's version counts, because conda-forge's build gives its own as 0.0.0-DEV.
      works: { printed: /server (\d[\w.-]*)/i, of: 'server version', range: '1.31' },
      conda: `temporalio-cli=${TEMPORAL}`,
      release: release(`https://github.com/temporalio/cli/releases/download/v${TEMPORAL}`, 'checksums.txt', {
        linux: `temporal_cli_${TEMPORAL}_linux_${arch}.tar.gz`,
        darwin: `temporal_cli_${TEMPORAL}_darwin_${arch}.tar.gz`,
        win32: `temporal_cli_${TEMPORAL}_windows_${arch}.zip`,
      }),
      remedy: `Install it from https://github.com/temporalio/cli/releases/tag/v${TEMPORAL}`,
    },
    ollama: {
      title: 'Ollama',
      command: 'ollama',
      setting: 'AUTOREASON_OLLAMA_BIN',
      version: OLLAMA,
      // Ollama 0.40 refuses the import of the model.
      works: { printed: /version is (\S+)/, of: 'version', range: '0.24' },
      conda: `ollama=${OLLAMA}=cpu*`,
      release: release(`https://github.com/ollama/ollama/releases/download/v${OLLAMA}`, 'sha256sum.txt', {
        linux: `ollama-linux-${arch}.tar.zst`,
        darwin: 'ollama-darwin.tgz',
        win32: `ollama-windows-${arch}.zip`,
      }),
      remedy: `Install it from https://github.com/ollama/ollama/releases/tag/v${OLLAMA}`,
    },
    bwrap: {
      title: 'Bubblewrap',
      command: 'bwrap',
      setting: 'AUTOREASON_BWRAP_BIN',
      version: BUBBLEWRAP,
      conda: platform === 'linux' ? `bubblewrap=${BUBBLEWRAP}` : undefined,
      remedy: 'Install it with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`',
    },
  };
}

export const PROGRAMS = programsFor(process.platform, process.arch);

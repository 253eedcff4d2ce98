import type { Command } from 'commander';
import { type Flags, readingFlags } from '../flags.js';
import { EXIT, print, printJson, say } from '../terminal.js';
import { withClient } from '../with-client.js';

export function server(program: Command): void {
  const command = program.command('server').description('look at or stop the embedded Temporal server');
  readingFlags(command.command('status', { isDefault: true }).description('say whether it runs, and where')).action(
    (flags: Flags) =>
      withClient(flags, async (client) => {
        const status = client.server.status();
        if (flags.json) await printJson(status);
        else if (!status.running)
          await print('The embedded server is not running. It starts by itself when it is needed.\n');
        else
          await print(
            `The embedded server is running: ${status.version}\naddress  ${status.address} (namespace ${status.namespace})\nUI       ${status.uiUrl}\npid      ${status.pid}\ndata     ${status.folder}\n`,
          );
        return EXIT.result;
      }),
  );
  readingFlags(command.command('stop').description('stop it; nothing is lost')).action((flags: Flags) =>
    withClient(flags, async (client) => {
      const { stopped, inUse } = await client.server.stop();
      if (flags.json) await printJson({ stopped, inUse });
      say(stopped ? 'The embedded server has stopped.' : 'The embedded server was not running.');
      if (inUse) say('A command or a detached job is still using it, and will start it again. Stop that first.');
      return EXIT.result;
    }),
  );
}

export function ui(program: Command): void {
  readingFlags(
    program.command('ui').description("print the Temporal UI's address; on a terminal, keep it up until Ctrl-C"),
  )
    .argument('[id]', 'go straight to this job')
    .action((id: string | undefined, flags: Flags) =>
      withClient(flags, async (client) => {
        const url = await (id === undefined ? client.server.uiAddress() : (await client.get(id)).uiAddress());
        if (url === undefined) {
          say("The address of this cluster's UI is not known. Set AUTOREASON_UI_URL to it.");
          return EXIT.failed;
        }
        await (flags.json ? printJson({ url }) : print(`${url}\n`));
        if (!process.stdout.isTTY || !client.server.status().running) return EXIT.result;
        say('The UI stays up while this runs, and for five minutes after. Ctrl-C ends it.');
        return new Promise(() => setInterval(() => {}, 60_000));
      }),
    );
}

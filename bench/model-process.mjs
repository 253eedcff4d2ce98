import { startScriptedModel } from 'autoreason/testing';

const { baseUrl } = await startScriptedModel({ ...JSON.parse(process.argv[2]), record: false });
process.send(baseUrl);
process.on('disconnect', () => process.exit());

import type { Client } from '@temporalio/client';
import type { Payload } from '@temporalio/common';

/** Decodes the first payload of a history event, through the client's codecs. */
export async function firstPayload<T>(
  client: Client,
  holder: { payloads?: Payload[] | null } | null | undefined,
): Promise<T> {
  const { payloadCodecs, payloadConverter } = client.options.loadedDataConverter;
  let payloads = holder?.payloads?.slice(0, 1) ?? [];
  for (const codec of payloadCodecs.toReversed()) payloads = await codec.decode(payloads);
  return (payloads[0] && payloadConverter.fromPayload(payloads[0])) as T;
}

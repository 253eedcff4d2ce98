// The SDK's default converter, byte for byte, but with the platform's UTF-8 codec in place of one written in
// JavaScript, which on long prompts takes much of a worker's time. The SDK loads it with `require`.
import common = require('@temporalio/common');

const encoder = new TextEncoder();
const decoder = new TextDecoder();

class NativeJsonConverter extends common.JsonPayloadConverter {
  override toPayload(value: unknown): common.Payload | undefined {
    const json = JSON.stringify(value);
    if (json === undefined) return undefined;
    return { metadata: { encoding: common.encodingKeys.METADATA_ENCODING_JSON }, data: encoder.encode(json) };
  }

  override fromPayload<T>(payload: common.Payload): T {
    return payload.data ? JSON.parse(decoder.decode(payload.data)) : super.fromPayload(payload);
  }
}

export = {
  payloadConverter: new common.CompositePayloadConverter(
    new common.UndefinedPayloadConverter(),
    new common.BinaryPayloadConverter(),
    new NativeJsonConverter(),
  ),
};

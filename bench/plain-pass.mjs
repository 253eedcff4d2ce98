// The calls of a tournament with nothing else: no parsing, checks, budget or record. `call` sends one prompt.
export async function plainRun(task, passes, call) {
  const inside = (reply) => reply.slice(reply.indexOf('\n') + 1, reply.indexOf('\n</document>'));
  const block = (tag, text, attribute = '') => `<${tag}${attribute}>\n${text}\n</${tag}>`;
  const form = 'Put the text in <document> tags.';
  let A = inside(await call(`${task}\n${form}`));
  for (let pass = 1; pass <= passes; pass++) {
    const critique = await call(`${task}\n${block('draft', A)}`);
    const B = inside(await call(`${task}\n${block('draft', A)}\n${critique}\n${form}`));
    const AB = inside(
      await call(`${task}\n${block('attempt', A, ' name="P"')}\n${block('attempt', B, ' name="Q"')}\n${form}`),
    );
    const shown = (order) =>
      order.map((text, place) => block('candidate', text, ` label="${'XYZ'[place]}"`)).join('\n');
    await Promise.all(
      [
        [A, B, AB],
        [B, AB, A],
        [AB, A, B],
      ].map((order) => call(`${task}\n${shown(order)}\nEnd with a RANKING line.`)),
    );
    A = B;
  }
  return A;
}

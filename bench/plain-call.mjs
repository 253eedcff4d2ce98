import OpenAI from 'openai';

export function plainCaller(baseURL) {
  const client = new OpenAI({ baseURL, apiKey: 'none', maxRetries: 0 });
  return async (content) => {
    const completion = await client.chat.completions.create({
      model: 'simulated',
      messages: [{ role: 'user', content }],
    });
    return completion.choices[0].message.content;
  };
}

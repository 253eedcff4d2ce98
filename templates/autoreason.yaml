# yaml-language-server: $schema={{schemas}}/config.schema.json
# Defaults for every command that runs in this folder. A task file or a flag outranks them.
# Keys never go in this file. It names the environment variables that hold them.

## The model of every role, as NAME or PROVIDER:NAME. A bare name goes to OPENAI_BASE_URL, with OPENAI_API_KEY.
## The providers openai, openrouter, anthropic, gemini and ollama are built in. "local" is a tiny free model.
# model: local

## A panel of other models shares fewer of the author's blind spots.
# judgeModel: [ollama:llama3.1:8b, ollama:qwen3:8b, ollama:gemma3:12b]

## Hard caps for each run. At a cap you get the best draft so far, and `autoreason extend` goes on.
maxPasses: 10
# maxCalls: 100
# maxCost: 2 # US dollars

## An endpoint of your own, to be named as gateway:NAME.
# providers:
#   gateway:
#     baseUrl: http://127.0.0.1:4000/v1
#     apiKeyEnv: GATEWAY_API_KEY
#     requestsPerMinute: 600

## US dollars for a million tokens, for a model whose price is not built in.
# prices:
#   gateway:my-model: { input: 0.5, output: 1.5 }

# Temporal on Postgres, its UI, and autoreason's workers, on one machine:
#
#   docker compose up --detach --build --scale worker=2
#   TEMPORAL_ADDRESS=127.0.0.1:7233 autoreason run task.md --model NAME
#
# Temporal asks for no password here, so every port is published on loopback alone.
name: autoreason

x-versions:
  server: &server temporalio/server:1.31.2
  tools: &tools temporalio/admin-tools:1.31.2
x-password: &password ${POSTGRES_PASSWORD:-temporal}

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes:
      - history:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 2s
      retries: 60

  # Creates or upgrades the tables, and exits.
  schema:
    image: *tools
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    volumes:
      - ./docker:/setup:ro
    entrypoint: [sh, /setup/schema.sh]

  temporal:
    image: *server
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /setup/dynamic-config.yaml
    volumes:
      - ./docker:/setup:ro
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60

  # Creates the namespace, and exits.
  namespace:
    image: *tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # On a cluster, history is a run's only record. It is deleted this long after the run ends.
      RETENTION: ${RETENTION:-365d}
    volumes:
      - ./docker:/setup:ro
    entrypoint: [sh, /setup/namespace.sh]

  ui:
    image: temporalio/ui:2.52.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:8233:8080

  worker:
    build: .
    init: true
    restart: unless-stopped
    # Longer than the five minutes for which a worker drains.
    stop_grace_period: 5m30s
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # These come from your shell, or from a .env file beside this one.
      OPENAI_BASE_URL:
      OPENAI_API_KEY:
      OPENROUTER_API_KEY:
      ANTHROPIC_API_KEY:
      GEMINI_API_KEY:
    # For providers, rate limits and verifiers of your own:
    # volumes:
    #   - ./autoreason.yaml:/home/node/autoreason.yaml:ro

volumes:
  history:

# OPENAI_API_KEY=... POSTGRES_PASSWORD=... docker compose -f deploy/compose.yaml up --build
name: purple

x-agent: &agent
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    OPENAI_API_KEY: ${OPENAI_API_KEY:?Set OPENAI_API_KEY}
    PURPLE_DATABASE_URL: postgres://purple@database/purple
    # Apart from the URL, so that the password needs no escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    # Each of these is passed on when it is set.
    OPENAI_BASE_URL:
    LLM_MODEL:
    LOG_LEVEL:
    TIMEOUT:
    PURPLE_AUTH_TOKENS:
    PURPLE_CONCURRENCY:
    PURPLE_DEADLINE:
    PURPLE_RATE_LIMIT:
    PURPLE_SEED:
    PURPLE_STRATEGY:
  depends_on:
    database:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # A server takes up to PURPLE_DEADLINE and 10 s more to finish its work.
  stop_grace_period: 45s

services:
  generator:
    <<: *agent
    ports: ["127.0.0.1:9010:9010"]

  debater:
    <<: *agent
    command: [--agent, debater]
    ports: ["127.0.0.1:7001:7001"]

  database:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: purple
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, purple]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  database:

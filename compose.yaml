# Team mode on one machine. See docs/deploying.md.
x-tracejury: &tracejury
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://tracejury@postgres/tracejury
    # Apart from the URL, where characters such as / and # have a meaning.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    CELERY_BROKER_URL: redis://redis/0
    TRACEJURY_SECRET_KEY: ${TRACEJURY_SECRET_KEY:?set it in .env}
    TRACEJURY_PUBLIC_URL: ${TRACEJURY_PUBLIC_URL:-http://127.0.0.1:8000}
    TRACEJURY_JUDGE_KEY: ${TRACEJURY_JUDGE_KEY:-}
    TRACEJURY_WEBHOOK_HOSTS: ${TRACEJURY_WEBHOOK_HOSTS:-}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *tracejury
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *tracejury
    command: worker
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tracejury
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tracejury
      interval: 3s
      retries: 20
  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers, so it keeps nothing.
    command: redis-server --save ""

volumes:
  postgres:

# `docker compose up` runs all of Kith in one container.
# `docker compose up web workers` runs its halves apart, on pgvector's own image. See docs/running.md.

x-kith: &kith
  image: kith
  build:
    context: .
    dockerfile: Containerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: .env
      required: false
  volumes:
    - home:/data
    - cache:/cache

x-half: &half
  <<: *kith
  profiles: [apart]
  environment:
    DATABASE_URL: postgresql://kith:${KITH_DATABASE_PASSWORD:-kith}@database/kith
  depends_on:
    database:
      condition: service_healthy

services:
  kith:
    <<: *kith
    ports: ["${KITH_PUBLISH:-127.0.0.1:8000}:8000"]

  web:
    <<: *half
    command: [web, --host, 0.0.0.0]
    ports: ["${KITH_PUBLISH:-127.0.0.1:8000}:8000"]

  workers:
    <<: *half
    command: [workers]
    # The halves share one home, and through it one built-in model, which listens on loopback.
    network_mode: service:web
    pid: service:web
    healthcheck:
      disable: true

  # It has no published port, so only the halves can reach it.
  database:
    image: pgvector/pgvector:pg18
    profiles: [apart]
    restart: unless-stopped
    environment:
      POSTGRES_USER: kith
      POSTGRES_PASSWORD: ${KITH_DATABASE_PASSWORD:-kith}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kith]
      interval: 5s

volumes:
  home:
  cache:
  database:

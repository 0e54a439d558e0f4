# Needs SECONDMARK_URL and POSTGRES_PASSWORD in .env, and a proxy that ends HTTPS. See docs/operating.md.

x-secondmark: &secondmark
  build: .
  image: secondmark
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    SECONDMARK_URL: ${SECONDMARK_URL:?Set SECONDMARK_URL in .env}
    DATABASE_URL: postgresql://secondmark:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/secondmark
    REDIS_URL: redis://redis:6379/0
    # A proxy on the host arrives through this network's gateway.
    SECONDMARK_TRUSTED_PROXIES: 172.30.87.1
  volumes: ["data:/data"]

x-background: &background
  <<: *secondmark
  healthcheck: { disable: true }
  # When the processors are all busy, pages come first.
  cpu_shares: 128
  # The web service brings the database up to date as it starts.
  depends_on:
    web: { condition: service_healthy }

services:
  web:
    <<: *secondmark
    command: secondmark serve --host 0.0.0.0 --port 8000 --workers 2
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
  fits:
    <<: *background
    command: secondmark worker --queues fits --concurrency 2
  worker:
    <<: *background
    command: secondmark worker --queues default --concurrency 4
  analyses:
    <<: *background
    command: secondmark worker --queues analyses --concurrency 2
  scheduler:
    <<: *background
    command: secondmark scheduler
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: secondmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: "pg_isready -h 127.0.0.1 -U secondmark", interval: 5s }
  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs are rows in PostgreSQL, so Redis needs to keep nothing.
    command: redis-server --save ""
    healthcheck: { test: "redis-cli ping", interval: 5s }

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.87.0/24, gateway: 172.30.87.1 }]

volumes:
  data:
  postgres:

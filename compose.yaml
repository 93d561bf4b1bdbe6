# docs/deployment.md describes this. Settings go in a .env file beside it.
name: evalsite

x-evalsite: &evalsite
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    EVALSITE_HOME: /data
    DATABASE_URL: postgresql://evalsite:${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}@postgres/evalsite
    CELERY_BROKER_URL: redis://redis
    # The proxy's address is not known inside a container, and the port is open to this machine alone.
    EVALSITE_TRUSTED_PROXY: "${EVALSITE_URL:+*}"
  volumes:
    - home:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *evalsite
    command: [serve, --host, 0.0.0.0, --workers, "0"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *evalsite
    command: [worker]
    shm_size: 1gb # For Chromium.
    deploy:
      replicas: 2

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: evalsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, evalsite]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # The queue of record is in PostgreSQL.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  postgres:

# Put POSTGRES_PASSWORD in .env, make the first key, and start:
#   docker compose run --rm api keys create admin --role operator
#   docker compose up -d
# docs/operations.md has the rest.
name: whatif

x-whatif: &whatif
  build: .
  # As process 1, whatif could not be stopped while it starts.
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: whatif.env
      required: false
  environment: &environment
    WHATIF_REDIS_URL: redis://redis:6379/0
    WHATIF_DATABASE_URL: postgresql://whatif@postgres:5432/whatif
    # Apart from the URL, a password needs no escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a password and put it in .env}
  volumes:
    - home:/var/lib/whatif
  networks: [backend]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 3
  start_period: 60s

x-rollout: &rollout
  <<: *whatif
  command: [worker, --queue, rollout]
  healthcheck:
    <<: *checks
    test: [CMD, whatif, worker, --queue, rollout, --check]

x-train: &train
  <<: *whatif
  command: [worker, --queue, train]
  healthcheck:
    <<: *checks
    test: [CMD, whatif, worker, --queue, train, --check]

# Put COMPOSE_PROFILES=gpu in .env, so that every later command takes these in, upgrades too.
x-gpu: &gpu
  profiles: [gpu]
  environment:
    <<: *environment
    WHATIF_REQUIRE_GPU: "true"
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: 1, capabilities: [gpu]}

services:
  api:
    <<: *whatif
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${API_ADDRESS:-127.0.0.1:8000}:8000
    networks: [default, backend]
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()

  # Two, since one is held back from any one key, to answer the others.
  rollout:
    <<: *rollout
    scale: ${ROLLOUT_WORKERS:-2}

  train:
    <<: *train
    scale: ${TRAIN_WORKERS:-1}

  rollout-gpu:
    <<: [*gpu, *rollout]

  train-gpu:
    <<: [*gpu, *train]

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    # Nothing in Redis needs saving. Only cached trajectories expire, so only they are evicted.
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
    networks: [backend]
    healthcheck:
      <<: *checks
      interval: 5s
      test: [CMD, redis-cli, ping]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: whatif
      POSTGRES_DB: whatif
      POSTGRES_PASSWORD: *password
    volumes:
      - catalog:/var/lib/postgresql/data
    networks: [backend]
    healthcheck:
      <<: *checks
      interval: 5s
      # Over TCP, since the server that sets up a new volume listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, whatif]

networks:
  backend:
    internal: true

volumes:
  home:
  catalog:

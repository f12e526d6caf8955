# Redis, three workers and the practice board: docker compose -f deploy/compose.yaml up --build
name: boardpool

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-worker: &worker
  <<: *confined
  image: boardpool:0.2.0
  pull_policy: never
  environment:
    BOARDPOOL_CONFIG: /etc/boardpool-config/boards.yaml
    BOARDPOOL_REDIS: redis://redis:6379
    BOARDPOOL_REDIS_DURABLE: "true"
    BOARDPOOL_API_TOKEN: ${BOARDPOOL_API_TOKEN:-practice}
  # The whole directory: a mounted file stays as it was when an editor replaces it.
  volumes: ["./compose:/etc/boardpool-config:ro", "state:/var/lib/boardpool"]
  tmpfs: [/tmp]
  mem_limit: 1g
  stop_grace_period: 35s
  depends_on:
    redis:
      condition: service_healthy
    practice-board:
      condition: service_started

services:
  redis:
    <<: *confined
    image: redis:7.4-alpine
    user: redis
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory, 512mb, --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    mem_limit: 1g
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      retries: 30

  # The workers use the image that is built here.
  practice-board:
    <<: *confined
    image: boardpool:0.2.0
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [practice-board, "--listen=0.0.0.0:8700"]
    tmpfs: [/tmp]
    mem_limit: 512m
    ports: ["127.0.0.1:8700:8700"]

  worker-1:
    <<: *worker
    command: [run, --worker-id=worker-1]
    ports: ["127.0.0.1:8081:8080"]

  worker-2:
    <<: *worker
    command: [run, --worker-id=worker-2]
    ports: ["127.0.0.1:8082:8080"]

  worker-3:
    <<: *worker
    command: [run, --worker-id=worker-3]
    ports: ["127.0.0.1:8083:8080"]

volumes:
  redis:
  state:

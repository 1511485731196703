# A cluster on one machine. docs/deployment.md gives the steps, and says what was never run.
name: egoboard

x-server: &server
  build: .
  image: egoboard
  init: true
  restart: unless-stopped
  environment: &server-environment
    EGOBOARD_URL: ${EGOBOARD_URL:-http://localhost:8000}
    EGOBOARD_ALLOWED_HOSTS: web
    EGOBOARD_ALLOWED_ENDPOINTS: ${EGOBOARD_ALLOWED_ENDPOINTS:-}
    EGOBOARD_ALLOW_SIGN_UP: ${EGOBOARD_ALLOW_SIGN_UP:-}
    EGOBOARD_SECRET_KEY: ${EGOBOARD_SECRET_KEY:?see docs/deployment.md}
    EGOBOARD_OLD_SECRET_KEYS: ${EGOBOARD_OLD_SECRET_KEYS:-}
    EGOBOARD_LEASE_SECONDS: ${EGOBOARD_LEASE_SECONDS:-}
    EGOBOARD_SOURCE_URL: ${EGOBOARD_SOURCE_URL:-}
    EGOBOARD_GENERATE_SUITES: ${EGOBOARD_GENERATE_SUITES:-}
    EGOBOARD_KEEP_FRAMES_DAYS: ${EGOBOARD_KEEP_FRAMES_DAYS:-}
    EGOBOARD_SOCKETS_A_MINUTE: ${EGOBOARD_SOCKETS_A_MINUTE:-}
    EGOBOARD_DATABASE_CONNECTIONS: ${EGOBOARD_DATABASE_CONNECTIONS:-}
    EGOBOARD_LOG_FORMAT: json
    EGOBOARD_LOG_LEVEL: INFO
    EGOBOARD_ALIVE_FILE: /tmp/alive
    EGOBOARD_EMAIL_URL: ${EGOBOARD_EMAIL_URL:-}
    EGOBOARD_EMAIL_FROM: ${EGOBOARD_EMAIL_FROM:-}
    EGOBOARD_GITHUB_CLIENT_ID: ${EGOBOARD_GITHUB_CLIENT_ID:-}
    EGOBOARD_GITHUB_SECRET: ${EGOBOARD_GITHUB_SECRET:-}
    DATABASE_URL: postgres://egoboard:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres/egoboard
    REDIS_URL: &redis redis://:${REDIS_PASSWORD:?see docs/deployment.md}@redis/0
    EGOBOARD_S3_BUCKET: egoboard
    # Workers upload here. For those on other machines, give an address that they reach too.
    EGOBOARD_S3_URL: ${EGOBOARD_S3_URL:-http://objects:8333}
    AWS_ACCESS_KEY_ID: egoboard
    AWS_SECRET_ACCESS_KEY: &s3-secret ${S3_SECRET:?see docs/deployment.md}
    AWS_DEFAULT_REGION: us-east-1
    # The port is published on loopback alone, so only the reverse proxy can set these headers.
    FORWARDED_ALLOW_IPS: 172.16.0.0/12,192.168.0.0/16
  networks: [default, data]
  depends_on:
    migrate: { condition: service_completed_successfully }

x-worker: &worker
  restart: unless-stopped
  stop_grace_period: 60s
  environment: &worker-environment
    EGOBOARD_SERVER_URL: http://web:8000
    EGOBOARD_WORKER_TOKEN: &worker-token ${EGOBOARD_WORKER_TOKEN:?see docs/deployment.md}
    EGOBOARD_BROKER_URL: *redis
    EGOBOARD_LOG_FORMAT: json
    EGOBOARD_ALIVE_FILE: /tmp/alive
  depends_on:
    web: { condition: service_healthy }
  healthcheck: &recently-alive
    test: [CMD-SHELL, find /tmp/alive -mmin -2 | grep -q .]
    interval: 30s
    start_period: 2m

services:
  migrate:
    <<: *server
    command: [admin, migrate]
    restart: "no"
    environment:
      <<: *server-environment
      EGOBOARD_WORKER_TOKEN: *worker-token
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
      objects: { condition: service_healthy }

  web:
    <<: *server
    command: [serve, web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://localhost:8000/readyz')"]
      interval: 10s
      start_period: 30s

  queue:
    <<: *server
    command: [serve, queue]
    healthcheck: *recently-alive

  worker:
    <<: *worker
    build: .
    image: egoboard
    init: true
    command: [worker, --engine, builtin, --slots, "${EGOBOARD_SLOTS:-80}"]

  isaac:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      dockerfile: Dockerfile.isaac
      args: [ACCEPT_NVIDIA_EULA, ACCEPT_CONDA_TOS]
    command: [worker, --engine, isaac, --gpu, "0"]
    environment:
      <<: *worker-environment
      # Passed on from the shell, after sourcing InteractiveWorld's env.sh. None has a default.
      OMNI_KIT_ACCEPT_EULA:
      INTERACTIVEWORLD_BEHAVIOR_DATA:
      INTERACTIVEWORLD_BEHAVIOR_CACHE:
      INTERACTIVEWORLD_SMPLH_MODEL:
      INTERACTIVEWORLD_WALK_CLIP:
    volumes:
      - ${EGOBOARD_RELEASE_DIR:-/opt/InteractiveWorld}:/opt/InteractiveWorld:ro
      # Isaac Sim's compiled shaders, which take minutes to make again.
      - isaac-home:/home/egoboard
      # At their own paths, because env.sh names them absolutely.
      - ${EGOBOARD_ASSETS_DIR:-/opt/assets}:${EGOBOARD_ASSETS_DIR:-/opt/assets}:ro
      - ${INTERACTIVEWORLD_BEHAVIOR_DATA:-/opt/behavior}:${INTERACTIVEWORLD_BEHAVIOR_DATA:-/opt/behavior}:ro
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: egoboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
    networks: [data]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, egoboard]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only wake-ups and live frames, so nothing in it needs to last.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/deployment.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/deployment.md}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s

  objects:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for credentials, so the others stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: egoboard
      AWS_SECRET_ACCESS_KEY: *s3-secret
    ports: ["127.0.0.1:8333:8333"]
    volumes: [objects:/data]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 30s

networks:
  data: { internal: true }

volumes:
  postgres:
  objects:
  isaac-home:

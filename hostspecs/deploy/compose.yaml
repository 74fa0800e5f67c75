# Two replicas behind nginx, which share their counts and cache through Redis. In this folder:
#   docker compose run --rm gateway tokens add alice
#   docker compose up --detach --wait
name: search-failover

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  gateway:
    <<: *hardened
    build:
      context: ../..
      dockerfile: hostspecs/deploy/Dockerfile
    deploy:
      replicas: 2
    init: true
    environment:
      SEARCH_FAILOVER_CONFIG: /etc/search-failover/config.json
    volumes:
      # A folder, since a mounted file would not follow an editor that replaces it.
      - ./config:/etc/search-failover:ro
      - data:/data
    networks: [default, store]
    # Calls in flight get 60 s to finish.
    stop_grace_period: 70s
    depends_on:
      redis:
        condition: service_healthy

  redis:
    <<: *hardened
    image: redis:7-alpine
    user: redis
    command: [redis-server, --appendonly, "yes"]
    volumes: ["redis:/data"]
    networks: [store]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    <<: *hardened
    image: nginxinc/nginx-unprivileged:stable-alpine
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    ports: ["8787:8080"]
    depends_on:
      gateway:
        condition: service_healthy

networks:
  # Redis has no password, so only the replicas can reach it.
  store:
    internal: true

volumes:
  data:
  redis:

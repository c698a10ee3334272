# Sendonce with the sandbox provider, which pays nobody.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16)   # keep it: the volume remembers it
#   docker compose up -d
#   docker compose run --rm sendonce keys create --name backend --scope read,write
#
# The profile "citus" is another installation, on a Citus coordinator and two workers. It has not been run.
# Its role is a superuser, whom a cluster's append-only ledger does not bind: docs/scaling.md has the role for real use.
#
#   docker compose up -d sendonce-citus
#   docker compose run --rm --no-deps sendonce-citus keys create --name backend --scope read,write

x-sendonce: &sendonce
  build: .
  environment:
    SENDONCE_DATABASE_URL: postgres://sendonce:${POSTGRES_PASSWORD:?choose a password}@postgres/sendonce
    SENDONCE_ROUTES: "*=sandbox"

x-sendonce-citus: &sendonce-citus
  build: .
  profiles: [citus]
  environment:
    SENDONCE_DATABASE_URL: postgres://sendonce:${POSTGRES_PASSWORD:?choose a password}@coordinator/sendonce
    SENDONCE_ROUTES: "*=sandbox"

# The image loads Citus, and creates the extension in the user's database.
x-citus: &citus
  image: citusdata/citus:13.2.0
  profiles: [citus]
  environment:
    POSTGRES_USER: sendonce
    POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    # The nodes connect to one another with this.
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
  command: >
    postgres -c wal_level=logical -c max_connections=200 -c max_prepared_transactions=400
    -c citus.recover_2pc_interval=1s -c citus.enable_statistics_collection=off
  healthcheck:
    test: pg_isready --host 127.0.0.1 --username sendonce
    interval: 2s
    retries: 30

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: sendonce
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - data:/var/lib/postgresql
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username sendonce
      interval: 2s
      retries: 30

  migrate:
    <<: *sendonce
    command: migrate
    depends_on:
      postgres:
        condition: service_healthy

  sendonce:
    <<: *sendonce
    ports:
      - 127.0.0.1:8080:8080
    stop_grace_period: 60s
    restart: unless-stopped
    depends_on:
      migrate:
        condition: service_completed_successfully

  coordinator:
    <<: *citus
    volumes:
      - coordinator:/var/lib/postgresql/data

  worker-1:
    <<: *citus
    volumes:
      - worker-1:/var/lib/postgresql/data

  worker-2:
    <<: *citus
    volumes:
      - worker-2:/var/lib/postgresql/data

  add-workers:
    <<: *citus
    command: >
      psql --host coordinator --username sendonce --set ON_ERROR_STOP=1
      --command "SELECT citus_set_coordinator_host('coordinator', 5432)"
      --command "SELECT citus_add_node('worker-1', 5432)"
      --command "SELECT citus_add_node('worker-2', 5432)"
    healthcheck:
      disable: true
    depends_on:
      coordinator:
        condition: service_healthy
      worker-1:
        condition: service_healthy
      worker-2:
        condition: service_healthy

  migrate-citus:
    <<: *sendonce-citus
    command: migrate
    depends_on:
      add-workers:
        condition: service_completed_successfully

  distribute:
    <<: *sendonce-citus
    command: distribute --shards 8
    depends_on:
      migrate-citus:
        condition: service_completed_successfully

  sendonce-citus:
    <<: *sendonce-citus
    ports:
      - 127.0.0.1:8081:8080
    stop_grace_period: 60s
    restart: unless-stopped
    depends_on:
      distribute:
        condition: service_completed_successfully

volumes:
  data:
  coordinator:
  worker-1:
  worker-2:

# Needs menshen.yaml beside this file, readable by user 10001, and a password:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
# Tokens and proxy variables can go in .env too, such as MENSHEN_FORGES__MAIN__TOKEN.
# The service listens on 127.0.0.1:8000, for a reverse proxy. LISTEN=0.0.0.0:8000 in .env opens it.
name: menshen

x-password: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}

x-menshen: &menshen
  build: .
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, private]
  env_file:
    - path: .env
      required: false
  environment:
    MENSHEN_DATABASE_URL: postgresql+psycopg://menshen@postgres/menshen
    MENSHEN_BROKER_URL: redis://redis/0
    # Outside the URL, the password may hold any character.
    PGPASSWORD: *password
  volumes:
    - data:/var/lib/menshen
    - type: bind
      source: ./menshen.yaml
      target: /etc/menshen/menshen.yaml
      read_only: true
      bind: {create_host_path: false}

services:
  web:
    <<: *menshen
    command: [menshen, serve, --host, 0.0.0.0, --config, /etc/menshen/menshen.yaml]
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  workers:
    <<: *menshen
    command: [menshen, worker, --config, /etc/menshen/menshen.yaml]
    deploy: {replicas: 2}
    # A worker serves no HTTP.
    healthcheck: {disable: true}
    # The web service migrates the database before it answers.
    depends_on:
      web: {condition: service_healthy}

  postgres:
    image: postgres:18
    restart: unless-stopped
    networks: [private]
    environment:
      POSTGRES_USER: menshen
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, menshen]
      interval: 5s
      retries: 20

  # Pending work is in the database, so Redis keeps nothing on disk.
  redis:
    image: redis:8
    restart: unless-stopped
    networks: [private]
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 20

networks:
  private: {internal: true}

volumes:
  data:
  postgres:

# Put POSTGRES_PASSWORD and any MEMKEEP_ settings in a file named .env beside this one.
name: memkeep

services:
  dashboard:
    build:
      context: ../..
      dockerfile: docs/deploy/Dockerfile
    restart: unless-stopped
    env_file: .env
    environment:
      MEMKEEP_DATABASE_URL: postgres://memkeep:${POSTGRES_PASSWORD:?set it in .env}@database/memkeep
    ports:
      # On loopback, for a proxy that adds HTTPS. A published port would bypass the host's firewall.
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: memkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memkeep]
      interval: 5s
      retries: 12

volumes:
  data:
  database:

# A team's ledger: two replicas on PostgreSQL, behind Caddy, which gets the TLS certificate. See docs/ledger-server.md.
name: wardkeep-ledger

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ledger
      POSTGRES_PASSWORD: ${LEDGER_PASSWORD:?choose a password for the database}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, ledger]
      interval: 2s
      retries: 30

  ledger:
    build: .
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    deploy: {replicas: 2}
    depends_on:
      database: {condition: service_healthy}
    environment:
      WARDKEEP_LEDGER_DATABASE: postgresql://ledger@database/ledger
      PGPASSWORD: ${LEDGER_PASSWORD}
      # Only the proxy reaches the replicas, so its word on a client's address can be taken.
      FORWARDED_ALLOW_IPS: "*"
    # The signing key, and nothing else. Back it up.
    volumes: [key:/data]

  proxy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [ledger]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    configs: [{source: caddy, target: /etc/caddy/Caddyfile}]

configs:
  caddy:
    content: |
      ${LEDGER_HOST:?name the ledger's host} {
        reverse_proxy {
          dynamic a ledger 8470 {
            refresh 5s
          }
          lb_try_duration 5s
        }
      }

volumes: {database: {}, key: {}, certificates: {}}

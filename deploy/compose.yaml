# See docs/install.md. The bot's settings are in $BOT_HOME/.env; the ${...} here are Compose's own.
services:
  gugabobo:
    image: ${BOT_IMAGE:-gugabobo:local}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      network: ${BUILD_NETWORK:-default}
      args:
        BASE: ${BASE:-debian:trixie-slim}
        PIP_INDEX_URL: ${PIP_INDEX_URL:-https://pypi.org/simple}
    working_dir: ${BOT_HOME:-/srv/gugabobo}
    volumes:
      # The same path on both sides, because the engine mounts workspaces by the host's paths.
      - ${BOT_HOME:-/srv/gugabobo}:${BOT_HOME:-/srv/gugabobo}
      # For the runner. It amounts to root on the host: remove it if the bot changes no code.
      - /var/run/docker.sock:/var/run/docker.sock
    environment:
      GUGABOBO_API_HOST: 0.0.0.0
      GUGABOBO_API_PORT: "8765"
    ports:
      - 127.0.0.1:${BOT_PORT:-8765}:8765
    extra_hosts:
      - host.docker.internal:host-gateway
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    # To hand a workspace to the runner's account, and to take it back.
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    security_opt:
      - no-new-privileges:true
    init: true
    restart: unless-stopped
    stop_grace_period: 45s
    logging:
      options: { max-size: 10m, max-file: "3" }

  napcat:
    profiles: [qq]
    image: ${NAPCAT_IMAGE:-mlikiowa/napcat-docker:latest}
    ports:
      - 127.0.0.1:6099:6099
    volumes:
      - napcat-config:/app/napcat/config
      - napcat-login:/app/.config/QQ
    restart: unless-stopped

  postgres:
    profiles: [postgres]
    image: postgres:17
    environment:
      POSTGRES_USER: gugabobo
      # PostgreSQL refuses to start while this is empty.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  napcat-config:
  napcat-login:
  postgres:

# Any Debian from bookworm on. The newer it is, the newer the toolchains.
ARG BASE=debian:trixie-slim
FROM ${BASE}

# Python is always there, because the relay's end in the container is a Python script.
ARG TOOLCHAINS="c node go rust"
RUN set -eu; \
    packages="ca-certificates git make python3 python3-venv python-is-python3"; \
    for toolchain in ${TOOLCHAINS}; do case "${toolchain}" in \
        python) ;; \
        c) packages="${packages} build-essential pkg-config python3-dev" ;; \
        node) packages="${packages} nodejs npm" ;; \
        go) packages="${packages} golang-go" ;; \
        rust) packages="${packages} cargo" ;; \
        *) echo "unknown toolchain: ${toolchain}" >&2; exit 1 ;; \
    esac; done; \
    apt-get update; \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${packages}; \
    rm -rf /var/lib/apt/lists/*

# `gugabobo runner build --ca-bundle` fills this folder, for networks that inspect TLS.
COPY certificates/ /usr/local/share/ca-certificates/
RUN find /usr/local/share/ca-certificates -name '*.pem' \
    -exec cat {} + >> /etc/ssl/certs/ca-certificates.crt
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
    NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt

ARG PIP_INDEX_URL=https://pypi.org/simple
COPY requirements.txt /opt/requirements.txt
RUN set -eu; \
    python3 -m venv /opt/tools; \
    /opt/tools/bin/pip install --no-cache-dir --no-deps --only-binary :all: -r /opt/requirements.txt; \
    site="$(echo /opt/tools/lib/python3*/site-packages)"; \
    ln -s "${site}/claude_agent_sdk/_bundled/claude" /usr/local/bin/claude; \
    ln -s "$(find "${site}/codex_cli_bin" -type f -name codex)" /usr/local/bin/codex; \
    ln -s /opt/tools/bin/uv /usr/local/bin/uv; \
    claude --version; codex --version

# OpenCode is published on npm alone, so it needs the node toolchain.
ARG OPENCODE_VERSION=
RUN [ -z "${OPENCODE_VERSION}" ] || npm install --global "opencode-ai@${OPENCODE_VERSION}"

USER 65534:65534
WORKDIR /workspace

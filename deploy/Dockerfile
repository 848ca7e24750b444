# Any Debian from bookworm on.
ARG BASE=debian:trixie-slim
FROM ${BASE}
USER root
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates git python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

ARG PIP_INDEX_URL=https://pypi.org/simple
COPY . /source
# The lock file gives the version and the hashes of everything that is installed.
RUN cd /source \
    && awk '/^[^ ]/ { keep = /^uv==/ } keep' requirements.lock > /tmp/uv.txt \
    && python3 -m venv /tmp/uv \
    && /tmp/uv/bin/pip install --no-cache-dir --require-hashes -r /tmp/uv.txt \
    && python3 -m venv --without-pip /opt/gugabobo \
    && /tmp/uv/bin/uv pip install --no-cache --compile-bytecode --python /opt/gugabobo/bin/python \
        --default-index "${PIP_INDEX_URL}" \
        --constraints requirements.lock --build-constraints requirements.lock ".[postgres]" \
    && rm -rf /tmp/uv*

ENV PATH=/opt/gugabobo/bin:${PATH} LANG=C.UTF-8 PYTHONUNBUFFERED=1
HEALTHCHECK --start-period=60s CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8765); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["gugabobo"]
CMD ["serve"]

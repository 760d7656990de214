FROM python:3.13-slim-trixie AS build
WORKDIR /source
RUN python -m venv /opt/menshen
COPY requirements.lock ./
RUN /opt/menshen/bin/pip install --no-cache-dir --requirement requirements.lock
COPY . .
RUN /opt/menshen/bin/pip install --no-cache-dir --no-deps . && /opt/menshen/bin/pip check

# Trial merges need git 2.38 or newer, which this Debian release has.
FROM python:3.13-slim-trixie
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/menshen menshen
COPY --from=build /opt/menshen /opt/menshen
ENV PATH=/opt/menshen/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    MENSHEN_DATA_DIR=/var/lib/menshen/data
USER 10001:10001
WORKDIR /var/lib/menshen
VOLUME /var/lib/menshen
EXPOSE 8000

# The empty ProxyHandler keeps the request away from a proxy that is set for the forge.
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-I", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=4)"]

# tini reaps the processes that git leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["menshen", "serve", "--host", "0.0.0.0"]

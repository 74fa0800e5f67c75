# From the repository's root: docker build -f hostspecs/deploy/Dockerfile -t search-failover .
FROM python:3.13-slim AS build
ARG EXTRAS=all
COPY . /src
RUN python -m venv /opt/search-failover \
    && /opt/search-failover/bin/pip install --no-cache-dir "/src[${EXTRAS}]"

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home --home-dir /data search-failover \
    && install -d -o search-failover -g search-failover -m 700 /data
COPY --from=build /opt/search-failover /opt/search-failover
ENV PATH=/opt/search-failover/bin:$PATH SEARCH_FAILOVER_HOME=/data LOG=info
USER 10001
# The config, keys, tokens and ledger.
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8787); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["search-failover"]
CMD ["--http", "--host", "0.0.0.0"]

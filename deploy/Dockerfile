# From the repository's root: docker build --file deploy/Dockerfile --tag wedgewatch .

FROM debian:trixie-slim AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git python3 tini \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY . /source
RUN python3 -m venv /opt/wedgewatch \
 && /opt/wedgewatch/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source \
 && /opt/wedgewatch/bin/wedgewatch tools install

FROM base
RUN groupadd --gid 10001 wedgewatch \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/wedgewatch wedgewatch \
 && install --directory --owner 10001 --group 10001 --mode 700 /var/lib/wedgewatch
COPY --from=build /opt/wedgewatch /opt/wedgewatch
ENV PATH=/opt/wedgewatch/bin:/opt/wedgewatch/wedgewatch-tools/bin:$PATH \
    WEDGEWATCH_DATA_DIR=/var/lib/wedgewatch \
    WEDGEWATCH_HOST=0.0.0.0 \
    WEDGEWATCH_PORT=8080
# Kubernetes can tell that a user is not root only by a number.
USER 10001:10001
VOLUME /var/lib/wedgewatch
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["python3", "-c", "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.environ['WEDGEWATCH_PORT'])); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
# tini reaps the git processes that a killed review leaves behind.
ENTRYPOINT ["tini", "--", "wedgewatch"]
CMD ["serve"]

# From the project's root: docker build -f deploy/Dockerfile -t textseam:0.1.0 .
FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE NOTICE ./
COPY schemas schemas
COPY operators operators
COPY stream stream
RUN python -m venv /opt/textseam && /opt/textseam/bin/pip install --no-cache-dir .

FROM python:3.12-slim
RUN useradd --uid 10001 --no-create-home --home-dir /tmp textseam \
    && install -d -o textseam /var/cache/textseam
COPY --from=build /opt/textseam /opt/textseam
# Kernels are compiled for the processor that they run on, so their cache is a volume.
ENV PATH=/opt/textseam/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/textseam \
    OPENBLAS_NUM_THREADS=1 \
    TEXTSEAM_HTTP=0.0.0.0:6066
USER 10001
WORKDIR /tmp
VOLUME ["/tmp", "/var/cache/textseam"]
EXPOSE 6066
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m \
    CMD ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 6066); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["textseam"]
CMD ["worker"]

# The ledger. docs/ledger-server.md says how to run it.
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/wardkeep && /opt/wardkeep/bin/pip install --no-cache-dir -c constraints.txt ".[ledger,wasm]"

FROM python:3.13-slim
COPY --from=build /opt/wardkeep /opt/wardkeep
RUN useradd --system --uid 10001 ledger && install -d -o ledger -m 700 /data
USER ledger
ENV PATH=/opt/wardkeep/bin:$PATH WARDKEEP_HOME=/data
VOLUME /data
EXPOSE 8470
HEALTHCHECK CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8470/v1/checkpoint', timeout=5)"]
CMD ["wardkeep", "ledger", "serve", "--host", "0.0.0.0"]

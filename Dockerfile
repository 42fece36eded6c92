FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY tenderlens tenderlens
RUN python -m venv /opt/tenderlens && /opt/tenderlens/bin/pip install --no-cache-dir .

FROM python:3.12-slim
COPY --from=build /opt/tenderlens /opt/tenderlens
RUN useradd --uid 10001 --home-dir /data --no-create-home tenderlens && install -d -o tenderlens -m 700 /data
USER 10001
# Downloaded models and dictionaries are cached under /data too, so they outlast the container.
ENV PATH=/opt/tenderlens/bin:$PATH HOME=/data TENDERLENS_HOME=/data/home TENDERLENS_HOST=0.0.0.0
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["tenderlens"]
CMD ["serve"]

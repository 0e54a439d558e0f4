FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/secondmark \
 && /opt/secondmark/bin/pip install --no-cache-dir --constraint requirements.txt ".[s3]"

FROM python:3.11-slim
COPY --from=build /opt/secondmark /opt/secondmark
RUN useradd --system --create-home --uid 10001 secondmark && install --directory --owner secondmark /data
USER 10001
ENV PATH=/opt/secondmark/bin:$PATH SECONDMARK_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
CMD ["secondmark", "serve", "--host", "0.0.0.0", "--port", "8000"]

# Kith with its own PostgreSQL and models, which the first start downloads into /cache. See docs/running.md.
ARG BASE=python:3.13-slim
FROM ${BASE}

# llama.cpp, which runs the built-in model, needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -r /var/lib/apt/lists/*
RUN useradd --uid 1000 --create-home kith && install -d -o kith -g kith -m 700 /data /cache

COPY requirements.txt /tmp/kith/
RUN python3 -m venv /opt/kith && /opt/kith/bin/pip install --no-cache-dir -r /tmp/kith/requirements.txt
COPY . /tmp/kith/
RUN /opt/kith/bin/pip install --no-cache-dir --no-deps /tmp/kith && rm -r /tmp/kith

ENV PATH=/opt/kith/bin:$PATH KITH_HOME=/data KITH_CACHE=/cache PYTHONUNBUFFERED=1
USER kith
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 8000

# Healthy means that it answers. Whether a model is ready is shown on its pages, and by `kith doctor`.
HEALTHCHECK --start-period=10m --interval=1m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/api/health', timeout=20)"]
ENTRYPOINT ["kith"]
CMD ["start", "--host", "0.0.0.0"]

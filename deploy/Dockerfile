# Plans fit one GPU and TensorRT version, so the image holds none: they are built at the first start.
ARG TRITON_VERSION=26.09
FROM nvcr.io/nvidia/tritonserver:${TRITON_VERSION}-py3

# Triton's Python backend embeds the container's own Python, so the environment is made from that one.
# It keeps our NumPy 1.26 apart from the container's. pip stops below if this Python is not 3.11 or 3.12.
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/atc-intent
ENV PATH=/opt/atc-intent/bin:$PATH PIP_NO_CACHE_DIR=1 XDG_CACHE_HOME=/cache

WORKDIR /src
COPY pyproject.toml deploy/requirements.py ./
RUN python requirements.py > requirements.txt && pip install -r requirements.txt && python -c "import tensorrt_bindings"
COPY . .
RUN pip install --no-deps . && install -d -o 10001 /cache

USER 10001
WORKDIR /tmp
EXPOSE 8001
# A real inference: Triton's own readiness flag stays true after a backend process dies.
HEALTHCHECK --interval=30s --timeout=20s --start-period=15m \
    CMD echo "cleared to land" | atc-intent parse --url 127.0.0.1:8001 --timeout 10 -
# Every address of the container. Which of the host's addresses reach it is set where the port is published.
CMD ["atc-intent", "serve", "--device", "cuda", "--host", "0.0.0.0"]

# Plans fit one GPU and TensorRT version, so the image holds none: they are built at the first start.
ARG TRITON_VERSION=26.09
FROM nvcr.io/nvidia/tritonserver:${TRITON_VERSION}-py3

# Triton's Python backend embeds the container's own Python, so the environment is made from that one.
# It keeps our NumPy 1.26 apart from the container's. pip stops below if this Python is not 3.11 or 3.12.
RUN apt-get update && apt-get install -y --no-install-recommends curl python3-venv && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/atc-intent
ENV PATH=/opt/atc-intent/bin:$PATH PIP_NO_CACHE_DIR=1 XDG_CACHE_HOME=/cache XDG_DATA_HOME=/data

WORKDIR /src
COPY pyproject.toml deploy/requirements.py ./
RUN python requirements.py > requirements.txt && pip install -r requirements.txt && python -c "import tensorrt_bindings"
COPY . .
RUN pip install --no-deps . && install -d -o 10001 /cache /data

USER 10001
WORKDIR /tmp
EXPOSE 8001
HEALTHCHECK --interval=10s --timeout=5s --start-period=20m \
    CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:8003/ready"]
# Mutual TLS: without these three files mounted, the server does not start.
CMD ["atc-intent", "serve", "--device=cuda", "--host=0.0.0.0", \
    "--tls-cert=/tls/tls.crt", "--tls-key=/tls/tls.key", "--tls-client-ca=/tls/ca.crt"]

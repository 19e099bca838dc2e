name: atc-intent

services:
  atc-intent:
    image: atc-intent
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Without TLS, which is safe only while the port below stays on the host's loopback.
    command: [atc-intent, serve, --device=cuda, --host=0.0.0.0, --insecure]
    # Loopback only: Docker's published ports bypass the host's firewall.
    ports:
      - "127.0.0.1:8001:8001"
    volumes:
      - plans:/cache
      - releases:/data
    # The Python backend passes tensors through shared memory, of which Docker gives 64 MB.
    shm_size: 1gb
    init: true
    # Requests in flight get 20 s, and Triton 3 s more.
    stop_grace_period: 30s
    # Bounded, since plans that failed their check would fail it forever.
    restart: on-failure:3
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  plans:
  releases:

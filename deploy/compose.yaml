name: atc-intent

services:
  atc-intent:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Loopback only: Docker's published ports bypass the host's firewall.
    ports:
      - "127.0.0.1:8001:8001"
    volumes:
      - plans:/cache
    # The Python backend passes tensors through shared memory, of which Docker gives 64 MB.
    shm_size: 1gb
    init: true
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

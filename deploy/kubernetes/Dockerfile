# The server's image with one release, whose folder is the build context. One tag then names both.
ARG SERVER=atc-intent
FROM ${SERVER}
COPY --chown=10001 . /release

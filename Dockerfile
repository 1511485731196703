# The server and the built-in worker. `docker compose` runs it in each role.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
RUN python -m venv /opt/egoboard
COPY . .
RUN /opt/egoboard/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 egoboard \
    && install --directory --owner egoboard /data
COPY --from=build /opt/egoboard /opt/egoboard
ENV PATH=/opt/egoboard/bin:$PATH EGOBOARD_DATA_DIR=/data PYTHONUNBUFFERED=1
USER egoboard
WORKDIR /home/egoboard
EXPOSE 8000
ENTRYPOINT ["egoboard"]
CMD ["up", "--host", "0.0.0.0"]

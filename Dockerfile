FROM python:3.11-slim-bookworm

# Chromium is for evaluating sprints.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium fonts-liberation \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt --constraint /source/requirements-dev.txt \
        "/source[judge,postgres,redis]" \
    && useradd --uid 1000 --create-home evalsite \
    && install --directory --owner evalsite --mode 700 /data

USER evalsite
WORKDIR /data
ENV EVALSITE_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["evalsite"]
CMD ["serve", "--host", "0.0.0.0"]

#!/bin/sh
# Creates the namespace "default" unless it exists. The server opens its port some time before it answers.
set -eu

for _ in $(seq 60); do
  temporal operator namespace describe --namespace default >/dev/null 2>&1 && exit 0
  temporal operator namespace create --namespace default --retention "$RETENTION" || true
  sleep 2
done
echo "The namespace could not be created. See: docker compose logs temporal" >&2
exit 1

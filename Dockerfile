# A worker for a Temporal cluster. Temporal's native core needs glibc, so Alpine will not do.
FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
# The native core reads the system's root certificates, which a cluster with TLS needs.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY presets presets
COPY schemas schemas
COPY templates templates
ENV NODE_ENV=production
USER node
# Mount a config file here, as autoreason.yaml.
WORKDIR /home/node
EXPOSE 8080 9464
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
# After SIGTERM, calls in flight get five minutes. Allow the container longer, or a call cut short is paid twice.
CMD ["worker", "--drain", "5m", "--host", "0.0.0.0", "--health-port", "8080", "--metrics-port", "9464"]

FROM node:26-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts/bundle.mjs scripts/
COPY workers workers
COPY src src
RUN npm run build

# For the `load` profile of docker/compose.yaml.
FROM build AS load
COPY sample.arrow docker/load.mjs ./
USER 1000:1000
ENTRYPOINT ["node", "load.mjs"]

FROM node:26-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts

FROM node:26-slim AS service
WORKDIR /var/lib/swissagg
RUN install -d -o 1000 -g 1000 -m 700 data spill
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY src/console/static src/console/static
COPY package.json sample.arrow LICENSE ./
ENV NODE_ENV=production \
    SWISSAGG_HOST=0.0.0.0 \
    SWISSAGG_PORT=8080 \
    SWISSAGG_DATA_DIR=/var/lib/swissagg/data \
    SWISSAGG_SPILL_DIR=/var/lib/swissagg/spill
# The image's `node` user. By number, so that an orchestrator can tell that it is not root.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SWISSAGG_PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/bundle/cli.js"]
CMD ["serve"]

FROM node:26-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts

FROM node:26-slim
# check_connectivity uses ping.
RUN apt-get update && apt-get install -y --no-install-recommends iputils-ping && rm -rf /var/lib/apt/lists/*
RUN install -d -o node -g node /var/lib/argus && ln -s /app/dist/argus.js /usr/local/bin/argus
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY procedures procedures
# Not ARGUS_STATE_DIR, which an empty line in a .env would undo, and the audit log would miss its volume.
ENV NODE_ENV=production XDG_STATE_HOME=/var/lib
VOLUME /var/lib/argus
USER 1000:1000
EXPOSE 8000
# stdio unless a flag or ARGUS_TRANSPORT says otherwise.
ENTRYPOINT ["node", "dist/argus.js"]

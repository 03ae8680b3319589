# docker compose up --build --detach, and then docker compose logs for the set-up link.
name: wedgewatch

services:
  wedgewatch:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file:
      - {path: .env, required: false}
    ports:
      # For a proxy on this machine that ends TLS.
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/wedgewatch
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    # Running reviews get a minute to finish.
    stop_grace_period: 90s

volumes:
  data:

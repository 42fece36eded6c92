# tenderlens on Elasticsearch and PostgreSQL, at http://127.0.0.1:8000. See docs/scale.md.
name: tenderlens

x-passwords:
  - &search-password ${ELASTIC_PASSWORD:?choose a password and put it in .env}
  - &database-password ${POSTGRES_PASSWORD:?choose a password and put it in .env}

services:
  tenderlens:
    build: .
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      TENDERLENS_SEARCH_URL: http://elasticsearch:9200
      TENDERLENS_SEARCH_USERNAME: elastic
      TENDERLENS_SEARCH_PASSWORD: *search-password
      TENDERLENS_DATABASE_URL: postgresql://tenderlens@postgresql/tenderlens
      PGPASSWORD: *database-password # outside the URL, so that it may hold any character
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, servers]
    volumes: ["home:/data"]
    depends_on:
      elasticsearch: { condition: service_healthy }
      postgresql: { condition: service_healthy }

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.3.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false" # only tenderlens is on its network
      xpack.ml.enabled: "false"
      ELASTIC_PASSWORD: *search-password
      ES_JAVA_OPTS: -Xms${ELASTIC_HEAP:-1g} -Xmx${ELASTIC_HEAP:-1g}
    networks: [servers]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fs -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      start_period: 180s

  postgresql:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: tenderlens
      POSTGRES_PASSWORD: *database-password
    networks: [servers]
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tenderlens]
      interval: 5s
      start_period: 60s

networks:
  servers: { internal: true }

volumes:
  home:
  elasticsearch:
  postgresql:

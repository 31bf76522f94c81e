# A private PostgreSQL and Redis on loopback. Sourced by .ci/run.

services= redis_pid=

postgres_bin() {
    # Debian keeps the server's programs off PATH.
    printf '%s\n' /usr/lib/postgresql/*/bin | sort --version-sort | tail -n 1
}

install_services() {
    local missing=() sudo=()
    [[ -x $(postgres_bin)/initdb ]] || missing+=(postgresql)
    command -v redis-server >/dev/null || missing+=(redis-server)
    command -v chromium >/dev/null || missing+=(chromium)
    [[ -x /usr/sbin/nginx ]] || missing+=(nginx)
    [[ -x /usr/sbin/pgbouncer ]] || missing+=(pgbouncer)
    command -v openssl >/dev/null || missing+=(openssl)
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo --non-interactive)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

postgres() {
    local as=()
    ((EUID)) || as=(setpriv --reuid postgres --regid postgres --init-groups) # PostgreSQL refuses to run as root
    (cd "$services" && "${as[@]}" "$(postgres_bin)/$1" --pgdata "$services/postgres" "${@:2}")
}

# Sets postgres_url and redis_url.
start_services() {
    local port
    services=$(mktemp -d /tmp/tracejury-ci.XXXXXX) # not TMPDIR, which the postgres user may be unable to enter
    ((EUID)) || chown postgres "$services"

    port=$(free_port)
    postgres initdb --username tracejury --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
    postgres pg_ctl start --silent --wait --log "$services/postgres.log" \
        --options "-h 127.0.0.1 -p $port -k '' -c fsync=off -c full_page_writes=off" ||
        { cat "$services/postgres.log"; return 1; }
    postgres_url=postgres://tracejury@127.0.0.1:$port/postgres

    port=$(free_port)
    redis-server --bind 127.0.0.1 --port "$port" --save '' --dir "$services" >/dev/null &
    redis_pid=$!
    redis_url=redis://127.0.0.1:$port/0
    for _ in {1..100}; do
        redis-cli -h 127.0.0.1 -p "$port" ping &>/dev/null && return 0
        sleep 0.1
    done
    echo "Redis did not start" >&2
    return 1
}

stop_services() {
    [[ $services ]] || return 0
    if [[ $redis_pid ]]; then
        kill "$redis_pid" && wait "$redis_pid" || true
    fi
    postgres pg_ctl stop --silent --mode immediate || true
    rm -rf "$services"
    services= redis_pid=
}

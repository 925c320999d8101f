# Sourced by the checks that need a real Flink distribution running on loopback. Gives them a work
# folder and start_cluster, and removes both at the end. Needs Java, Python and curl.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
flink=$("$root/.ci/flink")
loopback=127.0.0.1
patience_seconds=300

work=$(mktemp -d)
services=()

fail() {
  echo "error: $1" >&2
  exit 1
}

clean_up() {
  local status=$? running
  # Nothing of the cluster is worth a slow shutdown: all its files are in the work folder.
  mapfile -t running < <(jobs -pr)
  if ((${#running[@]})); then kill -KILL "${running[@]}" || true; fi
  wait
  # Those that Flink's scripts have put into the background.
  cat "$work"/pid/*.pid | xargs -r kill -KILL || true
  if ((status != 0)); then tail -n 40 "$work"/*.log "$work"/log/*.log || true; fi
  rm -rf "$work"
}
trap 'clean_up 2>/dev/null >&3' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
exec 3>&2

free_ports() {
  python3 - "$loopback" <<'PYTHON'
import socket, sys
sockets = [socket.create_server((sys.argv[1], 0)) for _ in range(2)]
print(*(s.getsockname()[1] for s in sockets))
PYTHON
}

configure() {
  export FLINK_CONF_DIR=$work/conf FLINK_LOG_DIR=$work/log FLINK_PID_DIR=$work/pid
  cp -r "$flink/conf" "$FLINK_CONF_DIR"
  mkdir "$FLINK_LOG_DIR" "$work/tmp"
  read -r rpc_port rest_port < <(free_ports)
  cat >"$FLINK_CONF_DIR/config.yaml" <<YAML
env.java.opts.all: $(sed -n 's/^ *all: //p' "$flink/conf/config.yaml") -Djava.io.tmpdir=$work/tmp
jobmanager.rpc.address: $loopback
jobmanager.rpc.port: $rpc_port
jobmanager.bind-host: $loopback
jobmanager.memory.process.size: 1024m
rest.address: $loopback
rest.bind-address: $loopback
rest.port: $rest_port
taskmanager.host: $loopback
taskmanager.bind-host: $loopback
taskmanager.memory.process.size: 1280m
taskmanager.numberOfTaskSlots: 1
restart-strategy.type: none
YAML
}

# In the foreground, Flink's scripts become the JVM, which is then a job of this shell.
start_service() {
  "$flink/bin/$1.sh" start-foreground >"$work/$1-${#services[@]}.log" 2>&1 &
  services+=($!)
}

await_task_managers() {
  local deadline=$((SECONDS + patience_seconds)) service
  until [[ $(curl --silent --max-time 10 --noproxy '*' "http://$loopback:$rest_port/overview") == *'"slots-available":2'* ]]; do
    for service in "${services[@]}"; do
      kill -0 "$service" 2>/dev/null || fail "a process of the cluster ended by itself"
    done
    ((SECONDS < deadline)) || fail "two TaskManagers did not register in $patience_seconds seconds"
    sleep 0.5
  done
}

start_cluster() {
  configure
  start_service jobmanager
  start_service taskmanager
  start_service taskmanager
  await_task_managers
}

# Sourced by the other scripts. Set-up talks on stderr only, since stdout may be an MCP stream.
# Python runs with -P, so that it imports nothing from the caller's working directory.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
venv="$root/.venv"
version="$(<"$root/.python-version")"

# Installs Debian packages where that is allowed. Otherwise it prints the line to run, and fails.
install_packages() {
  local as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo --non-interactive)
  if command -v apt-get >/dev/null && ${as_root[@]+"${as_root[@]}"} true 2>/dev/null; then
    echo "Installing $*"
    local apt=(${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    "${apt[@]}" update || true
    "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null && return
  fi
  echo "Something is missing. On Debian or Ubuntu, run: sudo apt-get install $*"
  return 1
} >&2 </dev/null

# Each argument is PROGRAM:PACKAGE. A program may be a pattern for its full path.
need_programs() {
  local missing=() pair
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || compgen -G "${pair%:*}" >/dev/null ||
      missing+=("${pair#*:}")
  done
  [[ ${#missing[@]} == 0 ]] || install_packages "${missing[@]}"
}

is_new_enough() { "$1" -P -c "import sys; sys.exit(sys.version_info < (${version/./, }))" 2>/dev/null; }

find_python() {
  local name
  for name in "python$version" python3 python3.15; do
    is_new_enough "$name" && echo "$name" && return
  done
  echo "Loopsite needs Python $version or newer. Install it, and run this again." >&2
  return 1
}

make_venv() {
  local python
  python="$(find_python)"
  "$python" -P -c 'import ensurepip' 2>/dev/null || install_packages "$python-venv"
  "$python" -P -m venv --clear "$venv"
}

has_requirements() {
  [[ -x $venv/bin/python ]] && cmp -s "$root/$1" "$venv/$1"
}

# Makes .venv hold the pins of one requirements file. A copy of that file records that it does.
need_requirements() {
  has_requirements "$1" && return
  (
    # Several agents may start their MCP servers at the same moment.
    if command -v flock >/dev/null; then flock 9; fi
    has_requirements "$1" && exit
    echo "Installing $1 into $venv. This happens once."
    { is_new_enough "$venv/bin/python" && [[ -x $venv/bin/pip ]]; } || make_venv
    "$venv/bin/python" -P -m pip install --quiet --disable-pip-version-check --no-deps \
      --requirement "$root/$1"
    # Commands start sooner, even where Python is told to write no bytecode of its own accord.
    "$venv/bin/python" -P -m compileall -q "$root"/{arrays,catalog,loopsite,mcp_server,stories}
    cp "$root/$1" "$venv/"
  ) 9<"$root/pyproject.toml" >&2 </dev/null
}

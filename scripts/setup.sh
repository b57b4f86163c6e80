# Helpers for the test scripts, which source this file.

# Mesa's device-selection layer complains on every start without it.
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
# Under RUST_BACKTRACE, a debug build of wgpu would capture a backtrace whenever it takes a lock. Panics keep theirs.
export RUST_LIB_BACKTRACE=0

# Installs those of the named Debian packages that are missing. Elsewhere, it leaves that to the user.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local missing=() package sudo=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

# Installs NVRTC, unless MOCK_NVRTC is its path. NVRTC_VERSION is CUDA's major version.
need_nvrtc() {
    local version="${NVRTC_VERSION:-13}"
    local prefix="$PWD/target/nvrtc$version"
    export MOCK_NVRTC="${MOCK_NVRTC:-$prefix/lib/libnvrtc.so.$version}"
    if [ ! -e "$MOCK_NVRTC" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "NVRTC is missing: put micromamba on PATH, or set MOCK_NVRTC to the path of libnvrtc.so.$version" >&2
            exit 1
        fi
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "cuda-nvrtc=$version"
    fi
}

# One choice of packages and features for every step, so that each crate is built once.
everything=(--locked --workspace --all-features)

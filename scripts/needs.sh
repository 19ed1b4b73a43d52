# shellcheck shell=bash
# Sourced by the other scripts: installs whatever is missing.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH="$PATH:$HOME/.cargo/bin"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PROGRAM APT_PACKAGES [BREW_PACKAGE]
need() {
    command -v "$1" >/dev/null || install_packages "$2" "${3:-$2}"
}

install_packages() {
    echo "Installing $1" >&2
    if command -v apt-get >/dev/null; then
        [ -n "${lists_are_fresh:-}" ] || as_root apt-get update -qq
        lists_are_fresh=1
        # shellcheck disable=SC2086
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
    elif command -v brew >/dev/null; then
        brew install "$2"
    else
        echo "There is no apt-get or brew here. Install $1 with your package manager, then run this again." >&2
        exit 1
    fi
}

need_build_tools() {
    need cc build-essential gcc
    need "${RUSHES_FFMPEG:-ffmpeg}" ffmpeg
    if ! command -v cargo >/dev/null; then
        need curl "curl ca-certificates" curl
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y
    fi
}

# Builds in the repository, and prints the folder that the programs are in.
build_release() (
    cd "$repository"
    cargo build --release --locked "$@" >&2 || exit
    cd "${CARGO_TARGET_DIR:-target}/release" && pwd
)

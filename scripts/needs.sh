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
        brew install "${2:-$1}"
    else
        echo "There is no apt-get or brew here. Install $1 with your package manager, then run this again." >&2
        exit 1
    fi
}

# Vite needs 20.19, which is newer than some systems' own.
need_node() {
    local prefix=$repository/target/node
    PATH="$prefix/bin:$PATH"
    node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2019))' 2>/dev/null &&
        command -v npm >/dev/null && return
    if command -v brew >/dev/null; then
        brew install node
    elif command -v micromamba >/dev/null; then
        micromamba create -y -q -p "$prefix" -c conda-forge 'nodejs=22' >&2
    else
        # The Node.js project publishes its builds on npm, which an older Node can fetch.
        need npm npm
        npm install --global --prefix "$prefix" node@22 >&2
    fi
}

need_browser() {
    need ps procps
    command -v chromium-browser >/dev/null || need "${CHROMIUM:-chromium}" chromium
}

# Mesa's includes a software driver, on which the shaders are tested.
need_vulkan() {
    [ "$(uname)" != Linux ] || compgen -G '/usr/share/vulkan/icd.d/lvp*' >/dev/null ||
        install_packages "libvulkan1 mesa-vulkan-drivers"
}

# Debian keeps it where only root looks.
need_nats() {
    PATH="$PATH:/usr/sbin"
    need "${NATS_SERVER:-nats-server}" nats-server
}

has_drawtext() {
    [[ $("${RUSHES_FFMPEG:-ffmpeg}" -filters 2>/dev/null) == *" drawtext "* ]]
}

# Homebrew's ffmpeg does all but burn-in. Its ffmpeg-full, which it keeps off the search path, is
# used if it is there, and is too large to install unasked.
need_ffmpeg() {
    local full
    if ! has_drawtext && full=$(brew --prefix 2>/dev/null)/opt/ffmpeg-full/bin && [ -x "$full/ffmpeg" ]; then
        PATH="$full:$PATH"
    fi
    need "${RUSHES_FFMPEG:-ffmpeg}" ffmpeg
    has_drawtext || echo "This FFmpeg has no drawtext filter, so there is no burn-in and its tests are skipped." \
        "With Homebrew, run: brew install ffmpeg-full" >&2
}

# Exports FFMPEG9, the other decoder of ProRes RAW, which few systems have yet. Fails if there is
# none and no micromamba to fetch it.
need_ffmpeg9() {
    local prefix=$repository/target/ffmpeg9 candidate
    for candidate in "${FFMPEG9:-}" "$prefix/bin/ffmpeg" ffmpeg; do
        if [[ $("$candidate" -version 2>/dev/null) =~ ^ffmpeg\ version\ n?9\. ]]; then
            export FFMPEG9=$candidate
            return
        fi
    done
    if ! command -v micromamba >/dev/null; then
        echo "There is no FFmpeg 9. Install micromamba, or set FFMPEG9 to it." >&2
        return 1
    fi
    micromamba create -y -q -p "$prefix" -c conda-forge 'ffmpeg=9' >&2 || exit
    export FFMPEG9=$prefix/bin/ffmpeg
}

# need_python_packages NAME PACKAGE...: sets `python` to that of an environment in `target` which has them.
need_python_packages() {
    local venv=$repository/target/$1
    need python3 python3 python
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv python
    python=$venv/bin/python
    "$python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$venv"
    "$python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

need_webkit() {
    [ "$(uname)" != Linux ] || pkg-config --exists webkit2gtk-4.1 2>/dev/null ||
        install_packages "libwebkit2gtk-4.1-dev pkg-config"
}

need_wine() {
    need wine "wine wine64"
    need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
}

# Fails if one is missing and rustup cannot add it.
add_rust_targets() {
    local target
    for target; do
        [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target" || return
    done
}

need_build_tools() {
    need_node
    need cc build-essential gcc
    need_ffmpeg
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

# find_both_programs [FOLDER]: sets `programs` to that folder, or to a release build with the window.
find_both_programs() {
    if [ $# -gt 0 ]; then
        programs=$(cd "$1" && pwd)
    else
        need_build_tools
        need_webkit
        programs=$(build_release -p rushes -p rushes-desktop)
    fi
}

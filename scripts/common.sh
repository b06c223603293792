# shellcheck shell=bash
# What the scripts share. Everything here writes to standard error and leaves standard input alone.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
KCF_DATA=$(realpath -m "${KCF_DATA:-$root/../shared/data}")
export KCF_DATA

# The names in Debian 12 and 13.
build_packages=(g++ cmake ninja-build pkg-config libopencv-dev libhwy-dev libfftw3-dev libjpeg-dev
  libx11-dev nlohmann-json3-dev libonnx-dev libprotobuf-dev libxnnpack-dev libpthreadpool-dev
  libpugixml-dev libcsv-dev libexif-dev libtiff-dev libunistring-dev zlib1g-dev
  libavformat-dev libavcodec-dev libavdevice-dev libswscale-dev libgstreamer-plugins-{base,bad}1.0-dev)
test_packages=(ccache git make libgtest-dev libgmock-dev libbenchmark-dev clang-format clang-tidy
  python3-dev python3-venv xvfb xauth xdotool ffmpeg openssl gstreamer1.0-tools
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good libgstrtspserver-1.0-dev)

# Installs those of the named packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt; going on as if these were installed: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  if [ "$EUID" -ne 0 ]; then
    command -v sudo >/dev/null || { echo "That needs root or sudo." >&2 && return 1; }
    sudo=(sudo)
  fi
  {
    "${sudo[@]}" apt-get update -q || echo "Trying the package lists as they are."
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qy --no-install-recommends "${missing[@]}"
  } </dev/null >&2
}

# configure PRESET [OPTION...] sets build/PRESET up, and anew if the presets or options have changed.
configure() (
  local folder=$root/build/$1 options
  options="$root $* $(cksum <"$root/CMakePresets.json")"
  [ "$(cat "$folder/.options" 2>/dev/null)" != "$options" ] || return 0
  if command -v ccache >/dev/null; then
    # Without that setting, ccache passes over files that use a precompiled header.
    export CMAKE_CXX_COMPILER_LAUNCHER="env;CCACHE_SLOPPINESS=pch_defines,time_macros;ccache"
    export CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  fi
  rm -f "$folder/.options" "$folder/CMakeCache.txt"
  cmake -S "$root" --preset "$@" </dev/null >&2
  echo "$options" >"$folder/.options"
)

# build PRESET [OPTION...] builds the preset's targets, or $build_target if that is set. Calls from
# several shells take turns.
build() (
  cd "$root" || return
  mkdir -p "build/$1"
  exec 9>"build/$1/.lock" </dev/null >&2
  flock 9
  configure "$@"
  cmake --build --preset "$1" ${build_target:+--target "$build_target"} \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- -k 0
)

# need_python FILE installs the requirements in scripts/FILE into build/venv, and uses that.
need_python() {
  local venv=$root/build/venv
  if ! cmp -s "$root/scripts/$1" "$venv/$1"; then
    [ -x "$venv/bin/pip" ] || /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet -r "$root/scripts/$1" </dev/null >&2
    cp "$root/scripts/$1" "$venv/"
  fi
  export PATH=$venv/bin:$PATH
}

# run_tests NAME [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$root/build/$1" --parallel "$(nproc)" --output-on-failure \
    --no-tests=error --timeout 900 "${@:2}"
}

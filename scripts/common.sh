# shellcheck shell=bash
# What the scripts share. Everything here writes to standard error and leaves standard input alone.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

# Debian's and Ubuntu's names.
build_packages=(g++ cmake ninja-build pkg-config libopencv-dev libhwy-dev libfftw3-dev libjpeg-dev
  libx11-dev nlohmann-json3-dev libonnx-dev libprotobuf-dev libxnnpack-dev libpthreadpool-dev
  libpugixml-dev libcsv-dev libexif-dev libtiff-dev libunistring-dev zlib1g-dev
  libavformat-dev libavcodec-dev libavdevice-dev libswscale-dev libgstreamer-plugins-{base,bad}1.0-dev)
test_packages=(ccache git libgtest-dev libgmock-dev libbenchmark-dev clang-format clang-tidy
  python3-dev python3-venv xvfb xauth xdotool ffmpeg openssl gstreamer1.0-tools
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good libgstrtspserver-1.0-dev)

# Installs those of the named packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu; going on as if these were installed: $*" >&2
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

# build NAME [OPTION...] builds in build/NAME: everything, or only $build_target if that is set.
# Calls from several shells take turns.
build() (
  local folder=$root/build/$1
  shift
  mkdir -p "$folder"
  exec 9>"$folder/.lock" </dev/null >&2
  flock 9
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  fi
  if [ "$(cat "$folder/.options" 2>/dev/null)" != "$root $*" ]; then
    rm -f "$folder/.options" "$folder/CMakeCache.txt"
    cmake -S "$root" -B "$folder" -G Ninja "$@"
    echo "$root $*" >"$folder/.options"
  fi
  cmake --build "$folder" --target "${build_target:-all}" \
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

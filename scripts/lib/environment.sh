# Shared by the scripts: installs conda-forge packages into .deps/ and builds a CMake preset.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
deps=$root/.deps
rattler_version=0.30.0

# use_preset PRESET: sets `preset`, and `toolchain` to the environment that it builds with.
use_preset() {
  preset=$1
  toolchain=build
  [[ $preset != cuda* ]] || toolchain=$preset
  [[ $preset != null-* ]] || toolchain=null-cuda
}
use_preset "${PINNA_PRESET:-cpu}"

create_with_rattler() {
  local venv=$deps/rattler-$rattler_version
  if [[ ! -e $venv/.installed ]]; then
    python3 -m venv --clear "$venv"
    "$venv/bin/python" -m pip install --quiet "py-rattler==$rattler_version"
    touch "$venv/.installed"
  fi
  "$venv/bin/python" "$root/scripts/lib/rattler_install.py" "$@"
}

create_environment() {
  local prefix=$1 tool
  shift
  for tool in micromamba mamba conda; do
    if command -v "$tool" >/dev/null; then
      # Python compiles the few modules that it needs sooner than micromamba compiles them all.
      [[ $tool != micromamba ]] || set -- --no-pyc "$@"
      "$tool" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
      return
    fi
  done
  create_with_rattler "$prefix" "$@"
}

# escape_spaces PREFIX: conda writes its prefix, unquoted, into files that are split into words.
escape_spaces() {
  local file text
  for file in "$1"/lib/gcc/*/*/specs "$1"/{lib,share}/pkgconfig/*.pc "$1"/bin/*.cfg; do
    [[ $1 == *" "* && -f $file && ! -L $file ]] || continue
    text=$(<"$file")
    rm "$file" # It may be a hard link into the package cache.
    printf '%s\n\n' "${text//"$1"/"${1// /\\ }"}" >"$file"
  done
}

# add_from_pypi PREFIX LIST: without the packages' own dependencies.
add_from_pypi() {
  "$1/bin/python" -m pip install --quiet --no-deps --no-compile --root-user-action=ignore -r "$2"
}

# ensure_environment NAME: makes .deps/NAME match scripts/packages/NAME.txt and NAME-pip.txt.
ensure_environment() (
  local prefix=$deps/$1 pypi=$root/scripts/packages/$1-pip.txt wanted specs
  local lists=("$root/scripts/packages/$1.txt")
  [[ $1 != *cuda* ]] || lists+=("$root/scripts/packages/build.txt")
  wanted=$(awk '!/^#/ && !seen[$1]++ && $2 != "none"' "${lists[@]}")
  # The solver would otherwise refuse a driver that is absent, or of an earlier minor version.
  CONDA_OVERRIDE_CUDA=$(sed -n 's/^cuda-version ==//p' <<<"$wanted")
  export CONDA_OVERRIDE_CUDA
  mapfile -t specs <<<"$wanted"
  [[ ! -e $pypi ]] || wanted+=$(<"$pypi")
  mkdir -p "$deps"
  exec 9>"$deps/$1.lock"
  flock 9
  # The stamp names the prefix, because a conda environment does not survive being moved.
  [[ -e $prefix/.installed && $(<"$prefix/.installed") == "$prefix $wanted" ]] && return
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "The scripts support Linux on x86-64. Elsewhere, see docs/building.md." >&2
    exit 1
  fi
  echo "Installing the $1 packages into $prefix (once)" >&2
  rm -rf "$prefix"
  create_environment "$prefix" "${specs[@]}"
  escape_spaces "$prefix"
  [[ ! -e $pypi ]] || add_from_pypi "$prefix" "$pypi"
  echo "$prefix $wanted" >"$prefix/.installed"
)

# ensure_venv NAME BASE [VENV OPTION]: makes .deps/NAME match scripts/packages/NAME.txt.
ensure_venv() {
  local venv=$deps/$1 list=$root/scripts/packages/$1.txt
  ensure_environment "$2"
  if ! cmp -s "$list" "$venv/.installed" || [[ $deps/$2/.installed -nt $venv/.installed ]]; then
    "$deps/$2/bin/python" -m venv --clear "${@:3}" "$venv"
    "$venv/bin/python" -m pip install --quiet --no-compile -r "$list"
    cp "$list" "$venv/.installed"
  fi
}

# Makes .deps/kenlm. KenLM is compiled here, and probes for headers with a plain g++.
ensure_kenlm() {
  local venv=$deps/kenlm list=$root/scripts/packages/kenlm.txt
  local compiler=$deps/$toolchain/bin/x86_64-conda-linux-gnu
  ensure_environment reference
  ensure_environment "$toolchain"
  cmp -s "$list" "$venv/.installed" && [[ ! $deps/reference/.installed -nt $venv/.installed ]] && return
  "$deps/reference/bin/python" -m venv --clear --system-site-packages "$venv"
  ln -sf "$compiler-g++" "$venv/bin/g++"
  PATH=$venv/bin:$PATH with_build_tools CC="$compiler-gcc" CXX="$compiler-g++" \
    "$venv/bin/python" -m pip install --quiet --no-deps -r "$list"
  cp "$list" "$venv/.installed"
}

# Runs a command with the build tools on the PATH and no flags from another toolchain.
with_build_tools() {
  env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u LD_LIBRARY_PATH \
    PATH="$deps/$toolchain/bin:$PATH" "$@"
}

# Makes the caller's subshell the only one at work in a preset's build folder.
lock_preset() {
  cd "$root"
  mkdir -p "build/$1"
  exec 9>"build/$1/.lock"
  flock 9
}

# configure_preset PRESET: afresh after a change of packages or presets.
configure_preset() (
  local stamp=build/$1/.configured
  ensure_environment "$toolchain"
  [[ $1 != null-* ]] || ensure_venv "torch-${1#null-}" "$toolchain"
  lock_preset "$1"
  if [[ ! $stamp -nt $deps/$toolchain/.installed || CMakePresets.json -nt $stamp ]]; then
    with_build_tools cmake --fresh --preset "$1" --log-level=ERROR
    touch "$stamp"
  fi
)

# build_preset PRESET [TARGET...]
build_preset() (
  local preset=$1
  shift
  configure_preset "$preset"
  lock_preset "$preset"
  with_build_tools cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target} "$@" |
    { grep --line-buffered -v '^ninja: no work to do' || true; }
)

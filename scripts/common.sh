# shellcheck shell=bash
# What the other scripts share. They talk on standard error, since standard output may carry data.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/toolchain.sh
. "$root/scripts/toolchain.sh"

# install PACKAGE...: installs those of these Debian packages that are missing.
install() {
    local missing=() as_root=() package
    if ! command -v dpkg-query >/dev/null; then
        echo "Not Debian or Ubuntu; assuming the equivalents of these are installed: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 </dev/null
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# conda_environment NAME PACKAGE...: makes .venv/NAME anew from conda-forge.
conda_environment() {
    local folder=$root/.venv/$1
    shift
    echo "Installing $*" >&2
    micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 </dev/null
}

# is_in_apt PACKAGE: succeeds if the distribution offers the package.
is_in_apt() {
    apt-cache show "$1" 2>/dev/null | grep '^Version' >/dev/null
}

# LASzip is optional: without it geoconv refuses LAZ files, and says why.
install_laszip() {
    local folder=$root/.venv/laszip header=include/laszip/laszip_api.h
    [[ ! -f /usr/$header && ! -f $folder/$header ]] || return 0
    if is_in_apt liblaszip-dev; then
        install liblaszip-dev
    elif command -v micromamba >/dev/null; then
        conda_environment laszip 'laszip>=3.4' || return 0
    else
        return 0
    fi
    touch -c "$root/build/CMakeCache.txt" # So that an existing build looks again.
}

install_build_packages() {
    install build-essential ninja-build pkg-config libgdal-dev libproj-dev proj-data libisal-dev \
        libsqlite3-dev
    install_cmake
    install_laszip
}

install_test_packages() {
    install_build_packages
    install libcmocka-dev gdal-bin proj-bin python3-pytest python3-numpy python3-scipy \
        python3-pytest-xdist bash-completion zsh file \
        python3-gdal python3-pyproj geographiclib-tools parallel strace
    # The tests add this folder to the distribution's Python, whose NumPy must stay.
    (python_tools laspy --no-deps laspy==2.7.0 lazrs==0.9.0)
}

# python_tools NAME REQUIREMENT...: puts a virtual environment with these on the PATH.
python_tools() {
    local folder=$root/.venv/$1
    shift
    install python3-venv
    if [[ $(cat "$folder/requirements" 2>/dev/null) != "$*" ]]; then
        /usr/bin/python3 -m venv "$folder"
        "$folder/bin/pip" install -q "$@" >&2
        echo "$*" >"$folder/requirements"
    fi
    PATH=$folder/bin:$PATH
}

# configure DIRECTORY [CMAKE_OPTION...]. The variable WITH_CUDA is obeyed, and CC in a new directory.
configure() {
    local directory=$1 options=(${WITH_CUDA:+"-DWITH_CUDA=$WITH_CUDA"})
    shift
    if ! is_supported_c_compiler "$(get_cache_value "$directory" CMAKE_C_COMPILER)"; then
        [[ ! -f $directory/CMakeCache.txt ]] ||
            echo "$directory has no C23 compiler; configuring it afresh, with default options." >&2
        local compiler
        compiler=${CC:-$(install_c_compiler)}
        local -x CC=$compiler
        options+=(--fresh)
        [[ -f $directory/Makefile ]] || options+=(-G Ninja)
    fi
    [[ "${options[*]} $*" == *-DWITH_CUDA=OFF* ]] || install_cuda_host_compiler
    cmake -S "$root" -B "$directory" "${options[@]}" "$@" >/dev/null
}

# build FOLDER [BUILD_OPTION...]
build() {
    cmake --build "$@" --parallel "$(nproc)" >&2
}

# unit_tests FOLDER [CTEST_OPTION...]
unit_tests() {
    ctest --test-dir "$@" --output-on-failure --no-tests=error --parallel "$(nproc)"
}

# command_tests FOLDER [PYTEST_ARGUMENT...]. The Python must have the bindings of the build's GDAL:
# the distribution's, unless $test_python names another.
command_tests() {
    (cd "$root" && GEOKERNELS_BUILD=$1 "${test_python:-/usr/bin/python3}" -m pytest \
        -p no:cacheprovider --numprocesses "$(nproc)" "${@:2}")
}

# shellcheck shell=bash disable=SC2154 # common.sh sources this file, and sets $root.
# Selects a CMake and compilers that can build the project, and installs them where there are none.

llvm_version=22 # Of the linters and the sanitizers.
clang=clang-$llvm_version
cmake_minimum=$(sed -n 's/^cmake_minimum_required(VERSION \(.*\))$/\1/p' "$root/CMakeLists.txt")

# is_supported_cmake PROGRAM
is_supported_cmake() {
    local version
    version=$("$1" --version 2>/dev/null | sed -n 's/^cmake version //p')
    printf '%s\n' "$cmake_minimum" "$version" | sort --version-sort --check=quiet
}

# is_supported_c_compiler PROGRAM
is_supported_c_compiler() {
    "$1" -std=gnu2x -fsyntax-only "$root/cmake/c23_probe.c" &>/dev/null
}

# Puts a supported cmake, ctest and cpack on the PATH.
install_cmake() {
    ! is_supported_cmake cmake || return 0
    (python_tools cmake "cmake>=$cmake_minimum") # Its Python stays off the PATH.
    PATH=$("$root/.venv/cmake/bin/python" -I -c 'import cmake; print(cmake.CMAKE_BIN_DIR)'):$PATH
}

# Prints the name of a supported C compiler. Debian 12 has no GCC with C23, but it has clang.
install_c_compiler() {
    local compiler
    for compiler in cc gcc-{16,15,14,13}; do
        if is_supported_c_compiler "$compiler"; then
            echo "$compiler"
            return
        fi
    done
    install "$clang" && echo "$clang"
}

# Where the distribution's g++ is too new for nvcc, installs the newest version that nvcc accepts.
# cmake/CudaCompiler.cmake then finds it, or reports why nvcc does not work.
install_cuda_host_compiler() {
    local diagnostics
    diagnostics=$(nvcc -ccbin=/usr/bin/g++ -x cu -E /dev/null 2>&1 >/dev/null) || true
    if [[ $diagnostics =~ "gcc versions later than "([0-9]+) ]] &&
        is_in_apt "g++-${BASH_REMATCH[1]}"; then
        install "g++-${BASH_REMATCH[1]}"
    fi
}

install_sanitizer_packages() {
    install "$clang" "libclang-rt-$llvm_version-dev" "llvm-$llvm_version" # For llvm-symbolizer.
}

# get_cache_value BUILD_DIRECTORY NAME
get_cache_value() {
    sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null
}

# is_configured BUILD_DIRECTORY: succeeds if it can be built without running `configure` first.
is_configured() {
    [[ -f $1/build.ninja || -f $1/Makefile ]] &&
        [[ -z ${WITH_CUDA-} || $WITH_CUDA == "$(get_cache_value "$1" WITH_CUDA)" ]] &&
        is_supported_cmake "$(get_cache_value "$1" CMAKE_COMMAND)" &&
        is_supported_c_compiler "$(get_cache_value "$1" CMAKE_C_COMPILER)"
}

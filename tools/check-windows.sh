#!/usr/bin/env bash
# Builds the core's tests with MinGW and the flags of src/Makevars.win, and runs them under wine.
# Needs Debian's g++-mingw-w64-x86-64-posix, wine and catch2, and R's RcppEigen.
set -euo pipefail
cd "$(dirname "$0")/../tests/cpp"
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cxx=x86_64-w64-mingw32-g++-posix

flags=$(make -s -C "$build" -f "$PWD/../../src/Makevars.win" CXX17=$cxx \
  --eval='flags: ; @echo $(SIMD_FLAGS)' flags)
echo "Flags from Makevars.win: ${flags:?the assembler lacks unaligned moves}"

# Only Catch2's header may come from this machine's /usr/include.
mkdir "$build/include" && ln -s /usr/include/catch2 "$build/include/catch2"
CPATH=$build/include make -s -j"$(nproc)" BUILD="$build" CXX=$cxx NOT_FLAT= \
  SANITISE="-O2 -static -Wa,-mbig-obj $flags" \
  EIGEN="$(Rscript -e 'cat(system.file("include", package = "RcppEigen"))')"
WINEPREFIX=$build/wine WINEDEBUG=-all wine "$build/core-tests.exe"

x86_64-w64-mingw32-objdump -d "$build/core-tests.exe" | awk '
  /%[yz]mm/ { wide++; if (/\tvmov(aps|apd|dqa)/ && /\(%/) aligned++ }
  END {
    printf "Instructions on wide vectors: %d. Aligned moves to or from memory: %d\n", wide, aligned
    exit !(wide > 0 && aligned == 0)
  }'

#!/usr/bin/env bash
# Runs the core's tests for 64-bit ARM under an emulator, and checks that its kernels are vector code.
# Needs Debian's g++-aarch64-linux-gnu, qemu-user and catch2, and R's RcppEigen.
set -euo pipefail
cd "$(dirname "$0")/../tests/cpp"
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

# Only Catch2's header may come from this machine's /usr/include.
mkdir "$build/include" && ln -s /usr/include/catch2 "$build/include/catch2"
CPATH=$build/include make -s -j"$(nproc)" BUILD="$build" CXX=aarch64-linux-gnu-g++ \
  SANITISE="-O2 -Wno-psabi" \
  EIGEN="$(Rscript -e 'cat(system.file("include", package = "RcppEigen"))')"
qemu-aarch64 -L /usr/aarch64-linux-gnu "$build/core-tests"

aarch64-linux-gnu-objdump -d -C "$build/test_restriction.o" | awk '
  /^[0-9a-f]+ </ { in_kernel = /rocrange::Portable, (short|float)|Method<rocrange::Portable>/ }
  in_kernel && /\tf(mul|mla|mls|add|sub|div|madd|msub)\t/ { if (/\.4s/) vector++; else scalar++ }
  in_kernel && /\tsmull2?\tv/ { wide++ }
  END {
    printf "Arithmetic in the portable kernels: %d vector instructions, %d scalar\n", vector, scalar
    printf "Vector multiplications of 16-bit lanes to 32 bits: %d\n", wide
    exit !(vector > 2 * scalar && wide > 0)
  }'

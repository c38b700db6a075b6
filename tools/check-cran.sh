#!/usr/bin/env bash
# R CMD check --as-cran: with this R, with clang and no suggested packages, and with the current R
# from conda-forge. Name some of here, clang and current to run only those. Needs micromamba.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=${ROCRANGE_CHECK_DIR:-$(mktemp -d)}
mkdir -p "$scratch" && cd "$scratch"
export MAKEFLAGS=-j2 _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# Debugging symbols are nine tenths of the library, and no part of the package's size.
export _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB='strip --strip-debug' TZ=${TZ:-UTC}
R CMD build "$root"

check() {
  mkdir -p "$1"
  "${@:2}" R CMD check --as-cran --no-manual -o "$1" rocrange_*.tar.gz || true # judged below
}

here() { check here env; }

clang() {
  printf 'CXX17 = clang++\nCXX17FLAGS += -Wall\n' >Makevars
  check clang env R_MAKEVARS_USER="$scratch/Makevars" _R_CHECK_DEPENDS_ONLY_=true
}

# conda-forge has no Bioconductor packages, so their tests skip.
current() {
  read -ra packages <<<"$(Rscript -e "source('$root/tools/setup.R')" \
    -e "wanted <- sub(' .*', '', declared('$root', c('Imports', 'LinkingTo', 'Suggests')))" \
    -e 'base <- rownames(installed.packages(priority = "base"))' \
    -e 'bioconductor <- c("Biobase", "bladderbatch", "limma", "multtest")' \
    -e 'bioconductor <- c(bioconductor, "SingleCellExperiment", "SummarizedExperiment")' \
    -e 'cat(paste0("r-", tolower(setdiff(wanted, c(base, bioconductor)))))')"
  micromamba create -q -y -p "$scratch/r" -c conda-forge r-base pandoc qpdf "${packages[@]}"
  check current env -u R_LIBS -u R_LIBS_SITE _R_CHECK_FORCE_SUGGESTS_=false \
    micromamba run -p "$scratch/r"
}

[ $# -gt 0 ] || set -- here clang current
for variant in "$@"; do
  "$variant"
done
for variant in "$@"; do
  grep -H '^Status' "$variant/rocrange.Rcheck/00check.log"
done | tee status
! grep -qE 'WARNING|ERROR' status

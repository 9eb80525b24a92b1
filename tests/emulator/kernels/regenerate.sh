#!/bin/sh
# Compiles each C file here, with clang-14 and NVIDIA's compiler, to the cubins that the tests run.
# Usage: regenerate.sh COMPILER [DIRECTORY], where `COMPILER IN.ptx OUT.cubin OPTION...` runs NVIDIA's compiler.
# With a directory it writes many more builds there. EMULATOR_CUBINS=DIRECTORY makes the tests run those.
set -eu
compiler=${1:?usage: regenerate.sh COMPILER [DIRECTORY]}
here=$(dirname "$0")
out=${2:-$here}
builds="sm_20,-m32,-O3 sm_21,-m64,-O1 sm_30,-m64,-O3"
if [ $# -gt 1 ]; then
    builds="$builds sm_20,-m32,-O0 sm_20,-m64,-O2 sm_20,-m64,-O3 sm_21,-m64,-O0 sm_30,-m32,-O0 sm_30,-m32,-O3"
    builds="$builds sm_30,-m64,-O1 sm_20,-m64,-g sm_20,-m64,-c sm_30,-m32,-c sm_20,-m32,-maxrregcount=16 sm_30,-m64,-maxrregcount=16"
fi
ptx=$(mktemp)
trap 'rm -f "$ptx"' EXIT
mkdir -p "$out"

for source in "$here"/*.cu; do
    for build in $builds; do
        IFS=, read -r target machine option <<END
$build
END
        level=-O2
        [ "$option" = -O0 ] && level=-O0
        clang-14 -x cuda --cuda-device-only --cuda-gpu-arch="$target" "$machine" -nocudainc -nocudalib -std=c++17 \
            -Xclang -target-feature -Xclang +ptx60 "$level" -fwrapv -ffp-contract=off -fno-strict-aliasing \
            -Wno-unknown-cuda-version -Wno-unused-value -S "$source" -o "$ptx"
        "$compiler" "$ptx" "$out/$(basename "$source" .cu).$target$machine$option.cubin" "--gpu-name=$target" "$machine" "$option"
    done
done

#!/bin/sh
# Compiles each PTX file here once for each of its `// build: TARGET OPTION...` lines.
# Usage: regenerate.sh COMPILER, where `COMPILER IN.ptx OUT.cubin OPTION...` runs NVIDIA's compiler.
set -eu
compiler=${1:?usage: regenerate.sh COMPILER}

for ptx in "$(dirname "$0")"/*.ptx; do
    sed -n 's|^// build: ||p' "$ptx" | while read -r target options; do
        # shellcheck disable=SC2086 # The options are separate words.
        "$compiler" "$ptx" "${ptx%.ptx}.$target$(echo "$options" | tr -d ' ').cubin" "--gpu-name=$target" $options
    done
done

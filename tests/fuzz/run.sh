#!/usr/bin/env bash
# Fuzzes the reader of tables and matrices with libFuzzer, for SECONDS (300). It is not a part of CI.
# The corpus, and any input that fails, stay in build/fuzz.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../../jobs/setup.sh"

install_packages "${build_packages[@]}" clang-14 libclang-rt-14-dev
mkdir -p "$build/fuzz/corpus"
cd "$build/fuzz"
printf '#include "%s"\n' "$root"/src/table/*.cpp "$root"/src/core/{text,typed_text}.cpp \
    "$root"/src/worker/{find_python,process}.cpp "$root/src/problem/matrix_text.cpp" \
    "$root/tests/fuzz/reader.cpp" >all.cpp
clang++-14 -std=c++20 -O1 -gline-tables-only -I "$root/include" -D_GLIBCXX_ASSERTIONS \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all all.cpp -lfmt -lz -lcrypto -o reader

count=0
seed() {
    # shellcheck disable=SC2059 # the seeds are formats, for their escapes
    printf "\0\0$1" >"corpus/seed-$count"
    count=$((count + 1))
}
seed 'Title\na,b,y\n1.5,"x ""1""",2\n2,z,3 # why\nNA,z,4\nTotal,,9\n'
seed '# a b y\n1 2 3\n4 5 6\n7 8 9\n\fa b y\n1 2 3\n'
seed 'a;y\r\n1.200,5;yes\r\n2,5;true\r\n'
seed '"a"\t"y"\n"1"\t"3\\""\t2\n"2"\t"2024-03-01"\t3\n'
seed '0,1,2\n1,0,0\n0,1,0\n0,0,1\n'
seed "id,a,y\n$(printf '%s,7,%s\\n' {1..24})"
one='\1\0\0\0\0\0\0\0' two='\2\0\0\0\0\0\0\0' none='\0\0\0\0\0\0\0\0'
seed "\211bvsweep columns$one$two${one}a\4\0\0\0\0\0\0\0text$one${one}x$none${one}y\7\0\0\0\0\0\0\0integer$none$two"
./reader -max_total_time="${1:-300}" -max_len=2048 -timeout=10 corpus

#!/bin/sh
# Builds the parsers with libFuzzer, AddressSanitizer and UBSan, over the library in build/, and runs
# each for $1 seconds. An input that fails is left in build/fuzz/PARSER.
set -eu
root=$PWD
deps=$root/.deps/build
mkdir -p build/fuzz
cd build/fuzz

compile() { # NAME FILE...: as one unit.
  name=$1
  shift
  for file; do echo "#include \"$file\""; done >"$name.cc"
  clang -c "$name.cc" -O1 -g1 -I"$root/src" -I"$root/include" -isystem "$deps/include" \
    -isystem "$deps/include/eigen3" -isystem "$deps/include/opencv4" \
    -isystem "$deps/include/glib-2.0" -isystem "$deps/lib/glib-2.0/include"
}
clang() {
  "$root/.deps/fuzz/bin/clang-22" --no-default-config --driver-mode=g++ -std=c++23 --target=x86_64-conda-linux-gnu \
    --gcc-toolchain="$deps" --sysroot="$deps/x86_64-conda-linux-gnu/sysroot" \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all "$@"
}

(
  compile text core/calendar.cc core/csv.cc core/names.cc core/pattern.cc core/table.cc
  compile staff staff/staff_list.cc
  compile lists "$root"/src/dataset/*_table.cc dataset/dataset.cc dataset/lfw_pairs.cc dataset/npy.cc dataset/readers.cc
  compile config gate/config.cc gate/settings.cc
) &
compile json models/manifest.cc server/fields.cc upkeep/import.cc upkeep/records.cc
compile entry testing/parsers.cc "$root/tools/fuzz/entry.cc"
wait $!
clang ./*.o -o fuzz -Wl,--allow-shlib-undefined -L../lib -L"$deps/lib" -Wl,-rpath,"$root/build/lib:$deps/lib" -llikeness -lglib-2.0

export LSAN_OPTIONS="suppressions=$root/cmake/leaks.supp:print_suppressions=0"
for parser in $(./fuzz); do
  mkdir -p "$parser/corpus"
  (cd "$parser" && LIKENESS_FUZZ=$parser ../fuzz corpus -max_total_time="$1" -timeout=10 -rss_limit_mb=1500 2>log) || {
    tail -n 40 "$parser/log"
    exit 1
  }
  echo "$parser: $(tail -n 1 "$parser/log")"
done

#!/usr/bin/env bash
# Usage: run.sh BUILD SECONDS [TARGET...]. Runs each target for SECONDS of CPU time in
# BUILD/fuzz/TARGET, which keeps its corpus, its log and any input that fails. To repeat a failure
# there: ../../TARGET_fuzz crash-*
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
src=$tests/../src
build=$(realpath "$1") seconds=$2
shift 2
[ $# -gt 0 ] || set -- cvl annotations cfa aiger hex source_map conf net

# Each line of the input becomes a seed.
seed_lines() { split --lines=1 --suffix-length=3 - "seeds/$1"; }

# The short string literals of a parser are its words.
words_of() { cat "$@" | grep -v '^#include' | grep -oE '"[^"\\ ]{1,32}"' | sort -u >words; }

seed_cvl() {
  cp "$tests"/front/cvl/specs/*.sol .
  # Each declaration alone is quicker to run and to mutate than a whole file.
  for spec in "$tests"/front/cvl/specs/*.spec; do
    grep -v '^import' "$spec" >"seeds/${spec##*/}"
    awk -v RS= -v to="seeds/${spec##*/}" '{ print >(to NR); close(to NR) }' "seeds/${spec##*/}"
  done
  words_of "$src"/front/cvl/{lexer,parse_*,check*}.c "$src/spec/type.c" ./*.sol
}

seed_annotations() {
  cp "$tests/fuzz/Annotated.sol" .
  for place in 0 1 2 3; do
    { grep -ho '/// @notice.*' "$tests"/front/annotations/sources/*.sol
      cat "$tests/fuzz/annotations.txt"; } | sed "s/^/$place/" | seed_lines $place
  done
  words_of "$src"/front/annotations/*.c
  grep -oE '[A-Za-z]+' Annotated.sol | sort -u | sed 's/.*/"&"/' >>words
}

seed_cfa() {
  cp "$tests"/front/program/automata/*.cfa seeds
  words_of "$src"/front/program/cfa*.c
}

seed_aiger() {
  cp "$tests"/front/program/circuits/*.aag seeds
  printf 'aig 3 1 1 1 1\n6\n6\n\2\2i0 x\n' >seeds/binary
  words_of "$src/front/program/aiger_file.c"
}

seed_hex() {
  cp "$tests"/front/bytecode/codes/*.hex "$tests/fuzz/artifact.json" seeds
  words_of "$src/front/bytecode/target.c" "$src"/solidity/{abi,contract,layout}.c
}

seed_source_map() {
  echo '0:60:0:-:0;14:20;;38:7::i;;:::o;-1:-1:-1;52:7:0' | seed_lines map
  : >words
}

seed_conf() {
  cp "$tests"/front/cvl/specs/*.conf seeds
  words_of "$src/front/cvl/conf.c"
}

seed_net() {
  cp "$tests/front/net/formats/mutex.pnml" .
  cp "$tests"/front/net/*/*ml seeds
  printf '%s\n' 'lock + 2*lock >= 3 && !(fireable(t) || deadlock)' '=lock=2' | seed_lines typed
  words_of "$src"/front/net/{condition,formula,pnml}.c
}

# libFuzzer's own limit counts wall time, which says little on a busy machine.
fuzz() {
  local used
  # GLib's own allocator would hide its blocks from ASan, and its warnings are faults.
  G_SLICE=always-malloc G_DEBUG=fatal-warnings "$build/$1_fuzz" corpus seeds -dict=words \
    -max_len=10000 -timeout=120 -print_final_stats=1 >log 2>&1 &
  while used=$(ps -o cputimes= -p $!) && ((used < seconds)); do sleep 2; done
  [ -z "$used" ] || kill -USR1 $!
  wait $!
}

status=0
for target in "$@"; do
  mkdir -p "$build/fuzz/$target"/{corpus,seeds}
  cd "$build/fuzz/$target"
  "seed_$target"
  echo '"\x0a"' >>words
  TIMEFORMAT="$target: %0R s, of which %0U s user and %0S s system"
  time fuzz "$target" || status=1
  grep -E '^(SUMMARY|stat::number_of_executed_units)|Test unit written' log || tail log
done
exit $status

#!/usr/bin/env bash
# Tests of whole programs and of the build. Usage: commands_test.sh TEST BUILD_DIR [CMAKE_OPTION...]
set -euo pipefail

test_name=$1 build=$2
shift 2
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
data=$source_dir/tests/data
bench=$build/bench/truefold_bench
# shellcheck source=tests/harness/expect.sh
source "$source_dir/tests/harness/expect.sh"

check_examples() {
  expect 0 4999950000 "$1/sum_of_integers"
  expect 0 "$(seq -s ' ' 15872 32 16864)" "$1/column_sums"
}

case $test_name in
examples)
  check_examples "$build/examples"
  ;;
ocean_example)
  expect 0 "$(tr '\n' ' ' <"$data/ocean.txt")" "$build/examples/ocean_levels" "$data/ocean.npy"
  expect 1 'expected f32 or f64 on three axes' "$build/examples/ocean_levels" "$data/f4.npy"
  ;;
climatology_example)
  for kind in months bands; do
    expect 0 nan "$build/examples/climatology" $kind "$data/seasons.npy"
    grep -E '^(nan|[-0-9])' "$work/printed" | diff - "$data/seasons_$kind.txt"
  done
  ;;
bench_labels)
  expect 0 'f64,bands,18,Mean' "$build/bench/by_label" 10 f64,bands
  expect 0 'f32,runs,180,Sum' "$build/bench/by_label" 12 f32,runs,180,
  expect 1 log2_of_elements "$build/bench/by_label" many
  ;;
bench_diagnostics)
  for row in eight,ExactSum running,masked team,ExactSum; do
    expect 0 "f64,$row" "$build/bench/diagnostics" 12 f64,"${row%,*}"
  done
  ;;
heat_example)
  [[ -x $build/examples/heat ]] || skip "this build has no MPI"
  heat() {
    expect 0 "step $2" "$source_dir/tests/on_ranks" "$1" "$build/examples/heat" "${@:2}"
    grep -E '^(step|band|over time)' "$work/printed" || true
  }
  heat 1 20 >"$work/unbroken"
  grep -q 'step 20: .* imbalance 0$' "$work/unbroken"
  for ranks in 2 3 4 5 6 7 8; do
    heat "$ranks" 20 | diff - "$work/unbroken"
  done
  for ranks in '3 2' '1 5'; do
    heat "${ranks% *}" 10 "$work/$ranks" | grep ^step >"$work/resumed"
    heat "${ranks#* }" 20 "$work/$ranks" >>"$work/resumed"
    diff "$work/resumed" "$work/unbroken"
  done
  ;;
poisson_example)
  if [[ ! -x $build/examples/poisson_cg ]]; then
    skip "this build has no MPI"
  fi
  for ranks in 1 2 3 4 5 6 7 8; do
    expect 0 'exactness cost' "$source_dir/tests/on_ranks" "$ranks" "$build/examples/poisson_cg" 24 1
    awk '$2 ~ /^[0-9.]+e[-+]/ { print $2 }' "$work/printed" | diff - "$data/poisson.txt"
    grep '^ordinary:' "$work/printed" | cut -d, -f2 >>"$work/digests"
  done
  # The ordinary sum's history does change.
  (($(sort -u "$work/digests" | wc -l) > 1))
  ;;
fortran_example)
  [[ -x $build/examples/ocean_means ]] || skip "this build has no Fortran with MPI"
  for ranks in 1 2 3 4 5 6 7 8; do
    expect 0 level "$source_dir/tests/on_ranks" "$ranks" "$build/examples/ocean_means"
    awk '$1 ~ /^[0-9]+$/ { print $3 }' "$work/printed" | diff - "$data/ocean_means.txt"
  done
  ;;
thread_counts)
  "$build/tests/truefold_tests" 'MPFR gives*' >/dev/null || (($? != 4)) || skip "this build has no MPFR"
  for threads in $(seq 16); do
    OMP_NUM_THREADS=$threads OMP_WAIT_POLICY=passive \
      expect 0 'passed' "$build/tests/truefold_tests" '[threads]~"*Gpu",[wind]"*Host"'
  done
  ;;
pointer_example)
  expect 0 '4999950000 4999950000' "$build/examples/device_pointers"
  ;;
installed_package)
  expect 0 truefoldConfig.cmake cmake --install "$build" --prefix "$work/prefix"
  expect 0 'Generating done' cmake -S "$source_dir/examples" -B "$work/examples" -DCMAKE_PREFIX_PATH="$work/prefix" "$@"
  expect 0 column_sums cmake --build "$work/examples" --parallel 2
  check_examples "$work/examples"
  [[ ! -x $build/examples/poisson_cg || -x $work/examples/poisson_cg ]]
  ;;
layers)
  cd "$source_dir"
  check_layers() {
    find include backends src bench examples tests -regex '.*\.\(h\|c\|[ch]pp\|cuh?\)' -print0 |
      xargs -0 awk -f tests/tools/layers.awk "$1"
  }
  check_layers tests/layers.txt | diff /dev/null -
  # Upside down, the same check must object.
  tac tests/layers.txt >"$work/reversed"
  expect 0 'which is in a higher layer' check_layers "$work/reversed"
  ;;
misuse)
  if LC_ALL=C cmake --build "$build" --target misuse >"$work/log" 2>&1; then
    expect 0 'a build that fails' cat "$work/log"
  fi
  grep -E 'error( #[0-9]+)?:' "$work/log" >"$work/errors"
  sed -n 's|^ *// error: ||p' "$source_dir/tests/interfaces/misuse.cpp" >"$work/wanted"
  while read -r words; do
    expect 0 "$words" cat "$work/errors"
  done <"$work/wanted"
  if (($(wc -l <"$work/errors") != $(wc -l <"$work/wanted"))) || grep -q -v 'truefold: ' "$work/errors"; then
    expect 0 'one error for each misuse' cat "$work/errors"
  fi
  ;;
impossible_backend)
  expect 1 "BACKEND is 'Metal', but it must be CUDA, Kokkos or OpenMP" cmake -S "$source_dir" -B "$work/a" -DBACKEND=Metal
  mkdir "$work/kokkos"
  echo 'set(Kokkos_VERSION 4.0.0)
set(Kokkos_DEVICES SERIAL)' >"$work/kokkos/KokkosConfig.cmake"
  echo 'set(PACKAGE_VERSION 4.0.0)' >"$work/kokkos/KokkosConfigVersion.cmake"
  expect 1 'BACKEND=OpenMP needs a Kokkos with OpenMP' cmake -S "$source_dir" -B "$work/b" -DBACKEND=OpenMP -DKokkos_DIR="$work/kokkos"
  expect 1 'BACKEND=CUDA is impossible: no working CUDA compiler' \
    cmake -S "$source_dir" -B "$work/c" -DBACKEND=CUDA -DKokkos_DIR="$work/kokkos" -DCMAKE_CUDA_COMPILER=NOTFOUND
  echo 'set(Kokkos_DEVICES SERIAL SYCL)
set(Kokkos_CXX_COMPILER /opt/icpx)' >>"$work/kokkos/KokkosConfig.cmake"
  expect 1 'CXX=/opt/icpx' cmake -S "$source_dir" -B "$work/e" -DCMAKE_CXX_COMPILER=g++ -DKokkos_DIR="$work/kokkos"
  expect 1 'needs Kokkos 3.4 or later' cmake -S "$source_dir" -B "$work/d" -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON
  ;;
bench_input)
  expect 0 'sum, f32: 23 ' "$bench" --input "$data/f4.npy"
  expect 0 'argmax, i64 (3): 0 1 1 ' "$bench" --input "$data/f8_big_fortran.npy" --axis 0 --op argmax
  expect 0 'max, f32: ' "$bench" --input="$data/f4.npy" --axis=-1,0 --op sum --op=min,max --impl truefold
  expect 0 'sum, f64 (2): 8 15 ' "$bench" --input "$data/f8_big_fortran.npy" --axis -1 --output "$work/sums.npy"
  cmp "$work/sums.npy" "$data/f8_row_sums.npy"
  ;;
bench_shapes)
  printf 'Name;Outer;Length;Inner\r\n"=ice; thin";3;1.024;2\r\n' >"$work/shapes.csv"
  expect 0 'sum i32 =ice; thin (3, 1024, 2)' "$bench" --shapes "$work/shapes.csv" --csv "$work/own.csv" --op sum --type i32
  expect 0 "\"'=ice; thin\",3,1024,2,i32,sum,truefold," cat "$work/own.csv"
  expect 2 'would overwrite the shapes' "$bench" --shapes "$work/shapes.csv" --csv "$work/shapes.csv"
  printf 'name,outer,length,inner\nice,3,8,2\nsea,1,9,1\nTotal,4,17,3\n' >"$work/total.csv"
  expect 0 "line 4 of $work/total.csv is left out: 'Total' marks" "$bench" --shapes "$work/total.csv" --csv "$work/own.csv" --op sum --type i32 --impl truefold
  test "$(cut -d, -f1 "$work/own.csv" | xargs)" = 'family ice sea'
  echo 'vast;1000000;1000000;1' >>"$work/shapes.csv"
  expect 2 'vast (1000000, 1000000, 1) of f32 needs more memory' "$bench" --shapes "$work/shapes.csv"
  expect 0 'sum i8 truefold 2 ' "$bench" --random 2 --seed 3 --type i8
  ;;
bench_workloads)
  expect 0 'weighted_mean f64 depth_means left' "$bench" --models depth_means --type f64 --csv "$work/models.csv"
  expect 0 'random' "$bench" --expressions 12 --seed 2 --type f64 --csv "$work/random.csv"
  # Every row is right.
  test "$(tail -q -n +2 "$work/models.csv" "$work/random.csv" | cut -d, -f10 | sort -u)" = 1
  test "$(grep -c ',truefold,' "$work/random.csv")" = 12
  expect 2 "no workload's name holds 'tides'" "$bench" --models tides
  ;;
bench_stopped)
  "$bench" --csv "$work/some.csv" --impl truefold >/dev/null 2>"$work/progress" &
  for _ in $(seq 600); do
    if grep -q '^\[2/' "$work/progress" || ! kill -0 $! 2>/dev/null; then
      break
    fi
    sleep 0.1
  done
  if ! kill -KILL $! 2>/dev/null; then
    expect 0 'a benchmark that still runs' sh -c "cat '$work/progress'; exit 2"
  fi
  diff <(sed -n '2,3s/$/,f32,sum,truefold,1/p' "$source_dir/bench/shapes.csv") <(sed -n 2,3p "$work/some.csv" | cut -d, -f1-7,10)
  ;;
python_tools)
  if ! python3 -c 'import matplotlib, numpy' 2>/dev/null; then
    skip "python3 lacks NumPy or Matplotlib"
  fi
  printf '%s\n' family,outer,length,inner,type,op,impl,microseconds,floor_fraction,correct \
    flat,1,1000,1,f32,sum,truefold,2.000,0.5000,1 \
    "\"'=a; b\",30,40,5,f64,variance,truefold,4.000,0.2500,1" \
    'halo 3x4 by 6x1 from 7 over 0,1,3,4,i8,sum,truefold,4.000,0.2500,1' >"$work/ours.csv"
  cp "$work/ours.csv" "$work/all.csv"
  # A second run replaces the first one's rows.
  for _ in 1 2; do
    expect 0 ',sum,numpy,' "$source_dir/bench/peers.py" "$work/all.csv" --impl numpy
  done
  grep -v ,numpy, "$work/all.csv" | diff - "$work/ours.csv"
  # Each is right, and has the floor of 1 microsecond.
  test "$(awk -F, '$7 == "numpy" && $10 == 1 && ($8 * $9 - 1) ^ 2 < 0.01 { ++n } END { print n }' "$work/all.csv")" = 3
  expect 0 shapes_sum.svg "$source_dir/bench/plot.py" "$work/all.csv" "$work/plots"
  expect 0 NumPy cat "$work/plots/sizes_sum.svg"
  expect 2 'line 1: expected what bench/run --csv writes' "$source_dir/bench/plot.py" "$source_dir/bench/shapes.csv" "$work/plots"
  ;;
bench_refusals)
  expect 2 "cannot read the shapes in $work/absent.csv: No such file" "$bench" --shapes "$work/absent.csv"
  expect 2 '--random: Value 0 not in range' "$bench" --random 0
  expect 2 'truefold_bench: --seed requires --random' "$bench" --seed 1
  expect 2 "unknown operator 'median'" "$bench" --op median
  expect 2 '--axis requires --input' "$bench" --axis 1
  expect 2 '--csv: 1 required FILE missing' "$bench" --csv
  expect 2 '--csv: needs a value' "$bench" --csv --op=sum
  expect 2 'not expected: --colour' "$bench" --colour
  expect 0 'sum_to_host' "$bench" --help
  expect 2 'axis 2 is out of range for the shape (2, 3)' "$bench" --input "$data/f4.npy" --axis 2 --output "$work/none.npy"
  test ! -e "$work/none.npy"
  expect 2 'No such file' "$bench" --input "$work/absent.npy"
  cp "$data/f4.npy" "$work/own.npy"
  expect 2 'would overwrite the input' "$bench" --input "$work/own.npy" --output "$work/./own.npy"
  ;;
bench_csv)
  expect 0 'geometric mean' "$bench" --csv "$work/all.csv" --op sum --type i8 --impl truefold
  expect 0 family,outer,length,inner,type,op,impl,microseconds,floor_fraction,correct head -n 1 "$work/all.csv"
  diff <(tail -n +2 "$source_dir/bench/shapes.csv" | sed 's/$/,i8,sum,truefold,1/') <(tail -n +2 "$work/all.csv" | cut -d, -f1-7,10)
  ;;
*)
  echo "unknown test '$test_name'"
  exit 1
  ;;
esac

// What the peers share: their argument, their data and their output.
//
// A peer takes the base-2 logarithm of the number of elements, and prints a line for each workload: its name, a tab,
// and its median time in microseconds by the wall clock. A reduction's time includes bringing its result to the host.
// A name that ends in "/tuned" is a faster way to write the same workload, and gets a column of its own.
#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef EVERYWHERE
#define EVERYWHERE __host__ __device__ inline
#endif

// The length of the workloads that measure overhead.
constexpr int SHORT = 1024;

// Wellons's "lowbias32" hash.
EVERYWHERE unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

EVERYWHERE float unit(unsigned bits) { return (bits >> 8) / 16777216.f; }

// The sparse matrix has 1 to 31 entries in a row, in a band that is 4,096 wide.
EVERYWHERE unsigned row_length(unsigned row) { return 1 + mix(row) % 31; }
EVERYWHERE unsigned column(unsigned row, unsigned entry, unsigned rows) { return (row + mix(~entry) % 4096) % rows; }

// The conjugate gradients run for so many steps, on a cube with this side.
constexpr int CG_STEPS = 20;
inline int cube_side(int size) { return 1 << std::max(4, size / 3 - 1); }

inline int size_argument(int argc, char** argv) {
  int size = argc == 2 ? std::atoi(argv[1]) : 0;
  if (size >= 10 && size <= 30) return size;
  std::fprintf(stderr, "usage: %s SIZE, where SIZE is from 10 to 30\n", argv[0]);
  std::exit(2);
}

// Runs in one sample of a workload of `n` elements, as in `granum bench`.
inline int repeats(int n) { return std::clamp((1 << 22) / n, 5, 1000); }

// Waits for the device.
void finish();

// Times `runs` calls of `work` nine times, each after an untimed `prepare`, once it has run for 20 ms.
template <class Work, class Prepare = void (*)()>
double median(int runs, Work work, Prepare prepare = [] {}) {
  std::vector<double> samples;
  for (double warmth = 0; samples.size() < 9;) {
    prepare();
    finish();
    auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; run++) work();
    finish();
    const double time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    if (warmth >= 20000) samples.push_back(time / runs);
    warmth += time;
  }
  std::sort(samples.begin(), samples.end());
  return samples[4];
}

inline void print(const char* name, double microseconds) { std::printf("%s\t%.3f\n", name, microseconds); }

template <class... Work> void report(const char* name, int runs, Work... work) { print(name, median(runs, work...)); }

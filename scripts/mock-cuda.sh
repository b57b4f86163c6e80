# Sourced: installs NVRTC, builds the mock driver of tests/cuda/mock, and points the environment at both.

need_nvrtc

# Kernels that g++ has built are kept until the mock changes.
export MOCK_DIRECTORY="$PWD/target/mock-cuda/$(cat tests/cuda/mock/* | cksum | cut -d ' ' -f 1)"
if [ ! -e "$MOCK_DIRECTORY/device.h" ]; then
    mkdir -p "$MOCK_DIRECTORY"
    build=(g++ -std=c++17 -O1 -Wall -Wextra -Werror -U_FORTIFY_SOURCE -fPIC -shared)
    "${build[@]}" tests/cuda/mock/driver.cpp -Wl,-soname,libcuda.so.1 -Wl,-z,nodelete -o "$MOCK_DIRECTORY/libcuda.so.1"
    # This name is tried first, so it has to hide a real driver's.
    ln -sf libcuda.so.1 "$MOCK_DIRECTORY/libcuda.so"
    "${build[@]}" tests/cuda/mock/nvrtc.cpp -o "$MOCK_DIRECTORY/nvrtc.so"
    cp tests/cuda/mock/device.h "$MOCK_DIRECTORY"
fi
rm -f "$MOCK_DIRECTORY"/*.ptx

cargo build "${everything[@]}" --example mock_libdevice

export LD_LIBRARY_PATH="$MOCK_DIRECTORY:${CARGO_TARGET_DIR:-$PWD/target}/debug/examples${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export GRANUM_NVRTC="$MOCK_DIRECTORY/nvrtc.so"
# What the mock gives for a cubin must never reach the user's cache.
export GRANUM_CACHE=off

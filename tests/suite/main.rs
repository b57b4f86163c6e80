//! Granum's behaviour, through its public interface, on every device. It is one binary, to keep builds short.

mod aborts;
#[cfg(not(target_family = "wasm"))]
mod beyond_caches;
mod compilers;
mod compose;
mod exact;
mod floats;
mod harness;
mod iterators;
mod layouts;
mod math;
mod reductions;
mod scans;
mod scatter;
mod sharing;
mod sizes;
mod sorting;
mod stencils;
mod teams;
mod tour;
mod views;

// Optimising these many kernels for three instruction sets would take longer than all other tests together.
#[cfg(debug_assertions)]
mod atomics;
#[cfg(debug_assertions)]
mod complex;
#[cfg(debug_assertions)]
mod containers;
#[cfg(debug_assertions)]
mod corners;
#[cfg(debug_assertions)]
mod faults;
#[cfg(debug_assertions)]
mod graphs;
#[cfg(debug_assertions)]
mod halves;
#[cfg(debug_assertions)]
mod integers;
#[cfg(debug_assertions)]
mod items;
#[cfg(debug_assertions)]
mod language;
#[cfg(debug_assertions)]
mod libdevice;
#[cfg(debug_assertions)]
mod profiles;
#[cfg(debug_assertions)]
mod random;
#[cfg(debug_assertions)]
mod random_kernels;
#[cfg(debug_assertions)]
mod workgroups;

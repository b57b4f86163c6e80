//! Launches of raw workgroups.

use std::ops::RangeInclusive;

use granum_shaders::schedule::{Group, RESERVED_SHARED, Stage, WIDEST_SUBGROUP};

use super::Gpu;
use super::passes::Pass;
use super::patterns::first_pass;
use crate::{Device, Error, Launch, Result};

/// What a GPU allows a workgroup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkgroupLimits {
    /// The most invocations.
    pub threads: u32,
    /// The most bytes in shared arrays. A number narrower than 32 bits counts as 4.
    pub shared_bytes: usize,
    /// The sizes that a subgroup may have in a workgroup whose own is a multiple of the greatest. It is `1..=1`
    /// without subgroup operations.
    pub subgroup_sizes: RangeInclusive<u32>,
    /// The number of workgroups that it takes to keep the device busy.
    pub busy_groups: usize,
}

impl Gpu {
    /// The shape of a workgroup of `threads`, with subgroups if it is whole ones.
    pub(super) fn group_of(&self, threads: u32) -> Group {
        let fits = |&(_, most): &(u32, u32)| most <= WIDEST_SUBGROUP && threads.is_multiple_of(most);
        Group { threads, subgroups: self.tuning.group.subgroups.filter(fits) }
    }

    pub(super) fn workgroup_limits(&self) -> WorkgroupLimits {
        let group = self.group_of(WIDEST_SUBGROUP);
        WorkgroupLimits {
            threads: self.limits.threads,
            shared_bytes: self.limits.shared_bytes - RESERVED_SHARED,
            subgroup_sizes: group.narrowest()..=group.widest(),
            busy_groups: self.tuning.busy_groups,
        }
    }

    /// Fails unless a workgroup can have `bytes` of shared memory.
    pub(super) fn require_shared(&self, label: &str, bytes: usize) -> Result<()> {
        match self.limits.shared_bytes - RESERVED_SHARED {
            most if bytes > most => Err(Error::kernel(
                label,
                format_args!("it needs {bytes} bytes of shared memory for a workgroup, and this device has {most}"),
            )),
            _ => Ok(()),
        }
    }
}

impl Device {
    /// What the device allows a workgroup, unless it is the CPU.
    pub fn workgroup_limits(&self) -> Option<WorkgroupLimits> {
        self.gpu().map(Gpu::workgroup_limits)
    }

    /// The buffers that one dispatch can bind and the bytes in each, unless the device is the CPU.
    pub fn bindings(&self) -> Option<(usize, usize)> {
        self.gpu().map(|gpu| (gpu.limits.buffers, gpu.limits.buffer_bytes))
    }

    /// Fails unless the device can run workgroups of `threads`.
    fn require_workgroups(&self, label: &str, threads: u32) -> Result<()> {
        let reason = match self.workgroup_limits() {
            None => "raw workgroups exist only on a GPU, and this device is the CPU; teams run on both".into(),
            Some(limits) if (1..=limits.threads).contains(&threads) => return Ok(()),
            Some(limits) => {
                format!("a workgroup of this device has from 1 to {} invocations, not {threads}", limits.threads)
            }
        };
        Err(Error::kernel(label, reason))
    }

    /// Queues a workgroup of `threads` for each index of `launch`, whose plan is for that number.
    pub fn launch_workgroups(&self, launch: &Launch, threads: u32) -> Result<()> {
        self.require_workgroups(launch.label, threads)?;
        launch.validate(self)?;
        let Some(gpu) = self.gpu().filter(|_| !launch.region.is_empty()) else { return Ok(()) };
        let pass = first_pass(gpu, launch, Stage::For, gpu.group_of(threads));
        gpu.launch(launch, None, &|| Pass { run: 1, together: threads, ..pass }.run(None, false))
    }
}

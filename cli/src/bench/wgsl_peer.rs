//! Triad, sum and their short forms in hand-written WGSL, called through wgpu.
//!
//! The sum's shape is the fastest of several on this adapter. Its workgroups' totals are added on the host.

use std::time::Instant;

use anyhow::{Context, Result};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::Implementation;
use super::answer::Answer;
use super::data::Data;
use super::workload::Workload;
use crate::clock::Clock;

/// The shapes to try: threads in a workgroup, and loads for each thread.
const SHAPES: [(usize, usize); 6] = [(256, 1), (256, 16), (256, 64), (64, 64), (32, 16), (32, 64)];

const BY_TREE: &str = "
var<workgroup> totals: array<f32, THREADS>;
fn group_sum(thread: u32, value: f32) -> f32 {
    totals[thread] = value;
    for (var span = THREADS / 2u; span > 0u; span /= 2u) {
        workgroupBarrier();
        if thread < span { totals[thread] += totals[thread + span]; }
    }
    return totals[0];
}";

const BY_SUBGROUPS: &str = "
var<workgroup> totals: array<f32, THREADS / WIDTH>;
fn group_sum(thread: u32, value: f32) -> f32 {
    let part = subgroupAdd(value);
    if thread % WIDTH == 0u { totals[thread / WIDTH] = part; }
    workgroupBarrier();
    var total = 0.0;
    if thread == 0u { for (var k = 0u; k < THREADS / WIDTH; k++) { total += totals[k]; } }
    return total;
}";

struct Pass {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    grid: [u32; 2],
}

pub struct HandWritten {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// `a`, `b`, `c` and the partial sums, in the order of their bindings.
    buffers: [wgpu::Buffer; 4],
    readback: wgpu::Buffer,
    passes: Vec<(Workload, Pass)>,
}

impl HandWritten {
    /// The peer on the wgpu device under `granum`, unless there is none or the data does not fit one binding.
    pub fn new(granum: &granum::Device, data: &Data) -> Result<Option<Self>> {
        let (bytes, quads) = (data.len() as u64 * 4, data.len() / 4);
        let fits = |(device, _): &(wgpu::Device, _)| bytes <= device.limits().max_storage_buffer_binding_size;
        let Some((device, queue)) = granum.wgpu().filter(fits) else { return Ok(None) };
        let about = device.adapter_info();
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let buffers = [&data.c, &data.b, &data.c, &data.c[..quads / 32]].map(|values| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(values),
                usage,
            })
        });
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let readback = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage,
            mapped_at_creation: false,
        });
        let mut peer = Self { device, queue, buffers, readback, passes: Vec::new() };

        let has_subgroups = peer.device.features().contains(wgpu::Features::SUBGROUP)
            && about.subgroup_min_size == about.subgroup_max_size
            && about.subgroup_max_size <= 32;
        let group_sum = format!(
            "const WIDTH = {}u;{}",
            about.subgroup_max_size,
            if has_subgroups { BY_SUBGROUPS } else { BY_TREE }
        );
        let source = |(threads, steps)| {
            format!("const THREADS = {threads}u; const STEPS = {steps}u; {group_sum}\n{}", include_str!("peer.wgsl"))
        };
        let groups = quads as u32 / 256;
        let triad = |grid| peer.pass(&source(SHAPES[0]), "triad", &[0, 1, 2], grid);
        let sum = |shape: (usize, usize), quads: usize| {
            peer.pass(&source(shape), "sum", &[1, 3], [(quads / (shape.0 * shape.1)) as u32, 1])
        };
        let mut tried = Vec::new();
        for shape in SHAPES.into_iter().filter(|(threads, steps)| (1..=65_535).contains(&(quads / (threads * steps)))) {
            let pass = sum(shape, quads);
            let time = || Ok((Instant::now(), peer.total(&pass)?).0.elapsed());
            tried.push(((0..6).map(|_| time()).collect::<Result<Vec<_>>>()?.into_iter().min(), pass));
        }
        peer.passes = vec![
            (Workload::Triad, triad([groups.min(1 << 15), groups.div_ceil(1 << 15)])),
            (Workload::Sum, tried.into_iter().min_by_key(|(time, _)| *time).context("no shape fits")?.1),
            (Workload::Launch, triad([1, 1])),
            (Workload::ShortSum, sum(SHAPES[0], SHAPES[0].0)),
        ];
        Ok(Some(peer))
    }

    fn pass(&self, source: &str, entry_point: &str, bindings: &[u32], grid: [u32; 2]) -> Pass {
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        let entry = |&binding: &u32| wgpu::BindGroupEntry {
            binding,
            resource: self.buffers[binding as usize].as_entire_binding(),
        };
        let (layout, entries) = (pipeline.get_bind_group_layout(0), bindings.iter().map(entry).collect::<Vec<_>>());
        Pass {
            bindings: self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            }),
            pipeline,
            grid,
        }
    }

    fn record(&self, Pass { pipeline, bindings, grid }: &Pass, repeats: usize) -> wgpu::CommandEncoder {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut compute = encoder.begin_compute_pass(&Default::default());
        compute.set_pipeline(pipeline);
        compute.set_bind_group(0, bindings, &[]);
        (0..repeats).for_each(|_| compute.dispatch_workgroups(grid[0], grid[1], 1));
        drop(compute);
        encoder
    }

    fn total(&self, sum: &Pass) -> Result<f64> {
        Ok(self.read(self.record(sum, 1), 3, sum.grid[0].into())?.into_iter().map(f64::from).sum())
    }

    /// Submits `encoder`, and reads the first `len` floats of a buffer.
    fn read(&self, mut encoder: wgpu::CommandEncoder, binding: usize, len: u64) -> Result<Vec<f32>> {
        encoder.copy_buffer_to_buffer(&self.buffers[binding], 0, &self.readback, 0, 4 * len);
        self.queue.submit([encoder.finish()]);
        self.readback.map_async(wgpu::MapMode::Read, ..4 * len, drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let values = bytemuck::pod_collect_to_vec(&self.readback.get_mapped_range(..4 * len)?);
        self.readback.unmap();
        Ok(values)
    }
}

impl Implementation for HandWritten {
    fn name(&self) -> &'static str {
        "wgsl"
    }

    fn has(&self, workload: Workload) -> bool {
        self.passes.iter().any(|(other, _)| *other == workload)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    fn run(&self, workload: Workload, data: &Data, clock: &mut Clock) -> Result<Answer> {
        let (_, pass) = self.passes.iter().find(|(other, _)| *other == workload).context("it has no such workload")?;
        if matches!(workload, Workload::Sum | Workload::ShortSum) {
            let mut total = 0.0;
            clock
                .time_batches(&mut |repeats| (0..repeats).try_for_each(|_| self.total(pass).map(|sum| total = sum)))?;
            return Ok(Answer::of([total]));
        }
        clock.time_batches(&mut |repeats| {
            self.queue.submit([self.record(pass, repeats).finish()]);
            Ok(())
        })?;
        self.read(self.device.create_command_encoder(&Default::default()), 0, workload.len(data) as u64).map(Answer::of)
    }
}

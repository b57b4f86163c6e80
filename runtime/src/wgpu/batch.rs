//! Records commands, submits them as one command buffer, and reads its results back in one mapping.
//!
//! The last command copies a marker to the front of the readback buffer, which held the other of two. Some drivers report
//! a command buffer that they killed as finished, and the old marker gives that away.

use std::ops::Range;
use std::sync::Arc;
use std::task::Waker;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::BufferUsages;

use super::Context;
use super::buffers::{Buffer, Memory};
use super::mapping::Mapping;
use super::pipeline::Pipeline;
use super::timer::Timer;
use crate::gpu::{Batch, STATUS_WORDS};
use crate::{Error, Result, Span};

/// The most that one dispatch's arguments can be.
pub const MOST_ARGUMENT_BYTES: u64 = 1 << 16;
/// The buffer that holds the arguments of a whole batch, after the markers.
const ARGUMENT_BUFFER_BYTES: usize = 1 << 20;
const ARGUMENT_ALIGNMENT: usize = 256;
const MOST_BIND_GROUPS: usize = 4096;
const MOST_SPARE_READBACKS: usize = 16;
const MARKERS: [u32; 2] = [1, 2];
/// A marker takes this much of the readback buffer, which keeps what follows aligned.
const MARKER_BYTES: usize = 16;

pub enum Command {
    Dispatch { pipeline: Arc<Pipeline>, group: wgpu::BindGroup, arguments: u32, groups: u32 },
    Copy { from: (wgpu::Buffer, u64), to: (wgpu::Buffer, u64), len: u64 },
    Clear(wgpu::Buffer, u64),
}

pub struct Recorder {
    /// The trap buffer.
    pub status: Arc<Buffer>,
    /// Bytes at its start that may not be zero.
    dirty_status: u64,
    argument_buffer: wgpu::Buffer,
    arguments: Vec<u8>,
    /// What the argument buffer starts with. A loop that waits in each step often has the same in the next.
    uploaded: Vec<u8>,
    commands: Vec<Command>,
    bind_groups: FxHashMap<(usize, SmallVec<u64, 8>), wgpu::BindGroup>,
    readbacks: Arc<Mutex<Vec<Readback>>>,
    pub timer: Option<Box<dyn Timer>>,
}

#[derive(Clone)]
struct Readback {
    buffer: wgpu::Buffer,
    /// Which of the [`MARKERS`] its latest batch writes.
    marker: usize,
}

fn create_buffer(device: &wgpu::Device, label: &str, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size as u64,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Recorder {
    pub fn new(device: &wgpu::Device) -> Self {
        let raw = create_buffer(
            device,
            "trap buffer",
            STATUS_WORDS as usize * 4,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        );
        let mut arguments = bytemuck::bytes_of(&MARKERS).to_vec();
        arguments.resize(ARGUMENT_ALIGNMENT, 0);
        Self {
            status: Arc::new(Buffer::new(raw, 0)),
            dirty_status: 0,
            argument_buffer: create_buffer(
                device,
                "arguments",
                ARGUMENT_BUFFER_BYTES,
                BufferUsages::UNIFORM | BufferUsages::COPY_SRC,
            ),
            arguments,
            uploaded: Vec::new(),
            commands: Vec::new(),
            bind_groups: FxHashMap::default(),
            readbacks: Arc::default(),
            timer: None,
        }
    }

    pub fn push(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub fn forget_bind_groups(&mut self) {
        self.bind_groups.clear();
    }

    pub fn dispatch(
        &mut self,
        context: &Context,
        pipeline: Arc<Pipeline>,
        buffers: &[&Buffer],
        arguments: &[u8],
        groups: u32,
    ) {
        if self.arguments.len() + arguments.len() > ARGUMENT_BUFFER_BYTES {
            context.vital(|| context.queue.submit([self.encode(context).finish()]));
        }
        if self.bind_groups.len() >= MOST_BIND_GROUPS {
            self.forget_bind_groups();
        }
        let group = self
            .bind_groups
            .entry((pipeline.id, buffers.iter().map(|buffer| buffer.id).collect()))
            .or_insert_with(|| {
                let first = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: &self.argument_buffer,
                    offset: 0,
                    size: Some(pipeline.argument_bytes),
                });
                let resources = [first].into_iter().chain(buffers.iter().map(|buffer| buffer.raw.as_entire_binding()));
                let entries: Vec<_> = (0..)
                    .zip(resources)
                    .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                    .collect();
                let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
                context.vital(|| context.device.create_bind_group(&descriptor))
            });
        self.commands.push(Command::Dispatch {
            pipeline,
            group: group.clone(),
            arguments: self.arguments.len() as u32,
            groups,
        });
        self.arguments.extend_from_slice(arguments);
        self.arguments.resize(self.arguments.len().next_multiple_of(ARGUMENT_ALIGNMENT), 0);
    }

    /// Takes the commands so far. Their arguments are written ahead of the next submission.
    fn encode(&mut self, context: &Context) -> wgpu::CommandEncoder {
        if !self.uploaded.starts_with(&self.arguments) {
            context.queue.write_buffer(&self.argument_buffer, 0, &self.arguments);
            self.uploaded.clone_from(&self.arguments);
        }
        self.arguments.truncate(ARGUMENT_ALIGNMENT);
        let mut encoder = context.device.create_command_encoder(&Default::default());
        if self.dirty_status > 0 {
            encoder.clear_buffer(&self.status.raw, 0, Some(std::mem::take(&mut self.dirty_status)));
        }
        let is_dispatch = |command: &Command| matches!(command, Command::Dispatch { .. });
        let shares_passes = self.timer.is_none();
        for run in self.commands.chunk_by(|a, b| shares_passes && is_dispatch(a) && is_dispatch(b)) {
            match &run[0] {
                Command::Copy { from, to, len } => encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *len),
                Command::Clear(buffer, len) => encoder.clear_buffer(buffer, 0, Some(*len)),
                Command::Dispatch { .. } => {
                    let timestamp_writes = self.timer.as_mut().map(|timer| timer.next());
                    let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                    let mut pass = encoder.begin_compute_pass(&descriptor);
                    for command in run {
                        let Command::Dispatch { pipeline, group, arguments, groups } = command else { continue };
                        pass.set_pipeline(&pipeline.raw);
                        pass.set_bind_group(0, group, &[*arguments]);
                        if let Some(tables) = &pipeline.tables {
                            pass.set_bind_group(granum_shaders::emit::naga::TABLE_GROUP, tables, &[]);
                        }
                        pass.dispatch_workgroups(*groups, 1, 1);
                    }
                }
            }
        }
        self.commands.clear();
        encoder
    }

    fn readback(&self, context: &Context, bytes: usize) -> Readback {
        let size =
            if bytes <= 1 << 20 { bytes.next_power_of_two().max(1 << 14) } else { bytes.next_multiple_of(1 << 20) };
        let mut spares = self.readbacks.lock();
        match spares.iter().position(|spare| spare.buffer.size() == size as u64) {
            Some(position) => Readback { marker: 1 - spares[position].marker, ..spares.remove(position) },
            None => {
                Readback { buffer: create_buffer(&context.device, "readback", size, BufferUsages::MAP_READ), marker: 0 }
            }
        }
    }

    pub fn submit(&mut self, context: &Context, status_words: u32, read: Option<&Span>) -> Result<Arc<dyn Batch>> {
        let (status_bytes, wanted) = (status_words as usize * 4, read.map_or(0..0, |span| span.bytes.clone()));
        let (data_start, words) =
            ((MARKER_BYTES + status_bytes).next_multiple_of(16), wanted.start / 4 * 4..wanted.end.next_multiple_of(4));
        let times_start = (data_start + words.len()).next_multiple_of(8);
        let (mut times, mut period) = (times_start..times_start, 0.0);
        let (readback, index) = context.vital(|| {
            let mut encoder = self.encode(context);
            let resolved = self.timer.as_mut().map(|timer| timer.resolve(&mut encoder));
            times.end += resolved.as_ref().map_or(0, |&(_, len, _)| len);
            let Readback { buffer, marker } = self.readback(context, times.end);
            if let Some((source, len @ 1.., tick)) = resolved {
                encoder.copy_buffer_to_buffer(&source, 0, &buffer, times_start as u64, len as u64);
                period = tick;
            }
            self.dirty_status = status_bytes as u64;
            if status_bytes > 0 {
                encoder.copy_buffer_to_buffer(&self.status.raw, 0, &buffer, MARKER_BYTES as u64, status_bytes as u64);
            }
            for (source, offset, done, len) in
                read.iter().flat_map(|span| Memory::of(span.allocation).pieces(words.start, words.len()))
            {
                encoder.copy_buffer_to_buffer(&source.raw, offset, &buffer, (data_start + done) as u64, len as u64);
            }
            encoder.copy_buffer_to_buffer(&self.argument_buffer, 4 * marker as u64, &buffer, 0, 4);
            (Readback { buffer, marker }, context.queue.submit([encoder.finish()]))
        });
        context.check()?;

        let mapped = times.end as u64;
        let mapping = Mapping::start(context, readback.buffer.slice(..mapped), index);
        let data = data_start + wanted.start % 4..data_start + wanted.start % 4 + wanted.len();
        let spares = self.readbacks.clone();
        Ok(Arc::new(Submitted {
            context: context.clone(),
            mapping,
            readback,
            spares,
            mapped,
            status_bytes,
            data,
            times,
            period,
        }))
    }
}

struct Submitted {
    context: Context,
    mapping: Arc<Mapping>,
    readback: Readback,
    spares: Arc<Mutex<Vec<Readback>>>,
    mapped: u64,
    status_bytes: usize,
    /// Where the bytes that were read are in the buffer.
    data: Range<usize>,
    /// Where the timestamps are, and the nanoseconds in their unit.
    times: Range<usize>,
    period: f32,
}

impl Batch for Submitted {
    fn wait(&self) {
        self.mapping.wait();
    }

    fn is_done(&self, waker: Option<&Waker>) -> bool {
        if let Some(waker) = waker {
            self.mapping.wake_when_done(waker);
        }
        self.mapping.outcome().is_some()
    }

    fn read(&self, visit: &mut dyn FnMut(&[u32], &[u8])) -> Result<()> {
        self.context.check()?;
        self.mapping.outcome().expect("the batch is done").clone()?;
        let bytes = self
            .readback
            .buffer
            .get_mapped_range(..self.mapped)
            .map_err(|error| Error::DeviceLost(error.to_string()))?;
        if bytes[..4] != MARKERS[self.readback.marker].to_ne_bytes() {
            return Err(Error::DeviceLost(
                "the driver stopped a batch of kernels before its end, perhaps for running too long".into(),
            ));
        }
        visit(bytemuck::cast_slice(&bytes[MARKER_BYTES..][..self.status_bytes]), &bytes[self.data.clone()]);
        Ok(())
    }

    fn times(&self) -> Vec<Range<u64>> {
        let Ok(bytes) = self.readback.buffer.get_mapped_range(..self.mapped) else { return Vec::new() };
        let nanoseconds = |ticks: &[u8; 8]| (u64::from_le_bytes(*ticks) as f64 * f64::from(self.period)) as u64;
        let (ticks, _) = bytes[self.times.clone()].as_chunks();
        ticks.as_chunks().0.iter().map(|[start, end]| nanoseconds(start)..nanoseconds(end)).collect()
    }
}

impl Drop for Submitted {
    fn drop(&mut self) {
        if matches!(self.mapping.outcome(), Some(Ok(()))) && self.context.check().is_ok() {
            self.readback.buffer.unmap();
            let mut spares = self.spares.lock();
            if spares.len() == MOST_SPARE_READBACKS {
                spares.remove(0);
            }
            spares.push(self.readback.clone());
        }
    }
}

//! Picks an adapter and opens it.

use std::sync::{Arc, OnceLock};

use granum_shaders::passes::Capabilities;
use granum_shaders::schedule::Group;
use wgpu::{DeviceType, Features};

use super::batch::Recorder;
use super::buffers::Pool;
use super::pipeline::Pipelines;
use super::{Context, WgpuQueue, probe};
use crate::gpu::{Limits, Opened, STATUS_WORDS, Tuning};
use crate::{Backend, DeviceInfo, DeviceOptions, Error, Precision, Result};

const HARDWARE: Tuning = Tuning {
    for_threads: 256,
    for_run: 4,
    group: Group { threads: 256, subgroups: None },
    reduce_run: 4,
    most_steps: [16, 4],
    scan_items: 16,
    scan_run: 4,
    busy_groups: 1024,
};
/// On a processor each invocation and each barrier costs more, and a few workgroups keep the threads busy.
const SOFTWARE: Tuning = Tuning {
    for_run: 16,
    group: Group { threads: 64, subgroups: None },
    reduce_run: 16,
    scan_run: 16,
    busy_groups: 16,
    ..HARDWARE
};
/// In SwiftShader, which browsers fall back on, a barrier costs each invocation as much as dozens of items.
const BROWSER_SOFTWARE: Tuning =
    Tuning { group: Group { threads: 32, subgroups: None }, most_steps: [32, 16], ..SOFTWARE };
const IN_BROWSER: bool = cfg!(target_family = "wasm");
/// More bindings than this are not asked for.
const MOST_BUFFERS: u32 = 128;
/// The uniform buffers that a shader can have.
const MOST_UNIFORMS: u32 = 12;

#[cfg(target_family = "wasm")]
const INSTALL: &str = "use a browser with WebGPU, on a page served over HTTPS or from localhost";
#[cfg(not(target_family = "wasm"))]
const INSTALL: &str = "install your GPU's Vulkan driver or, for a software one, Mesa's lavapipe \
                       (on Debian and Ubuntu, `apt-get install mesa-vulkan-drivers libvulkan1`)";

fn unavailable(reason: String) -> Error {
    Error::Unavailable { backend: Backend::Wgpu, reason }
}

fn instance() -> &'static wgpu::Instance {
    // One instance serves the process: some Vulkan loaders crash when several threads create and destroy their own.
    static INSTANCE: OnceLock<wgpu::Instance> = OnceLock::new();
    INSTANCE.get_or_init(|| {
        let quiet = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(quiet.with_env())
    })
}

/// The adapters, in the order that numbers them.
pub async fn adapters() -> Vec<wgpu::Adapter> {
    instance().enumerate_adapters(wgpu::Backends::all()).await
}

async fn fastest() -> Option<wgpu::Adapter> {
    let wishes =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    instance().request_adapter(&wishes).await.ok()
}

/// The numbers of the adapters that are of the fastest one's kind. One GPU can be listed once for each API.
pub async fn peers() -> Vec<usize> {
    let kind = |adapter: &wgpu::Adapter| (adapter.get_info().backend, adapter.get_info().device_type);
    let (wanted, all) = (fastest().await.as_ref().map(kind), adapters().await);
    (0..all.len()).filter(|&ordinal| Some(kind(&all[ordinal])) == wanted).collect()
}

/// Opens the fastest adapter, which may be a software one only if `accepts_software`, or in a browser, where the
/// CPU device has one thread and cannot survive an abort.
pub async fn open(options: &DeviceOptions, accepts_software: bool) -> Result<Opened> {
    let mut adapter = fastest().await.ok_or_else(|| unavailable(format!("no adapter was found; {INSTALL}")))?;
    if let Some(ordinal) = options.ordinal {
        let all = adapters().await;
        let missing = || unavailable(format!("there is no adapter {ordinal}: wgpu has {}, numbered from 0", all.len()));
        adapter = all.get(ordinal).ok_or_else(missing)?.clone();
    }
    let about = adapter.get_info();
    let is_software = about.device_type == DeviceType::Cpu;
    if is_software && !accepts_software && !IN_BROWSER {
        return Err(unavailable(format!("the only adapter, {}, is a software one", about.name)));
    }

    let (mut required_features, mut required_limits) = (Features::empty(), wgpu::Limits::default());
    if !options.baseline {
        let wanted = Features::SUBGROUP | Features::SHADER_INT64 | Features::SHADER_F64 | Features::PIPELINE_CACHE;
        let wanted = wanted | Features::SHADER_INT64_ATOMIC_ALL_OPS | Features::SHADER_FLOAT32_ATOMIC;
        required_features = adapter.features() & (wanted | Features::TIMESTAMP_QUERY);
        required_limits = adapter.limits();
    }
    let descriptor =
        wgpu::DeviceDescriptor { label: Some("granum"), required_features, required_limits, ..Default::default() };
    let (device, queue) =
        adapter.request_device(&descriptor).await.map_err(|error| unavailable(format!("{}: {error}", about.name)))?;
    let context = Context::new(device, queue);
    let (on_error, on_loss) = (context.failure.clone(), context.failure.clone());
    // A browser would tell this of an error's consequences before a scope tells of the error.
    if !IN_BROWSER {
        let handler = move |error: wgpu::Error| _ = on_error.set(Error::DeviceLost(error.to_string()));
        context.device.on_uncaptured_error(Arc::new(handler));
    }
    let handler = move |_, message| _ = on_loss.set(Error::DeviceLost(format!("it was lost ({message})")));
    context.device.set_device_lost_callback(handler);
    describe(context, options).await
}

/// Opens the back end on the application's device.
pub async fn adopt(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Opened> {
    let limits = device.limits();
    if most_threads(&limits) == 0 || limits.max_compute_workgroups_per_dimension == 0 || most_buffers(&limits) < 4 {
        return Err(unavailable("the device's limits must allow compute shaders with four storage buffers".into()));
    }
    let trap_bytes = u64::from(STATUS_WORDS) * 4;
    if limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) < trap_bytes {
        return Err(unavailable("the device's limits must allow a storage buffer of 4 MiB".into()));
    }
    describe(Context::new(device.clone(), queue.clone()), &DeviceOptions::default()).await
}

/// Invocations in a workgroup, which lie along one axis.
fn most_threads(limits: &wgpu::Limits) -> u32 {
    limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x)
}

/// Storage buffers for a dispatch. On Metal they share one table with its arguments and its tables of constants.
fn most_buffers(limits: &wgpu::Limits) -> usize {
    let left = limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(MOST_UNIFORMS);
    limits.max_storage_buffers_per_shader_stage.min(left).min(MOST_BUFFERS) as usize
}

async fn describe(context: Context, options: &DeviceOptions) -> Result<Opened> {
    let is_baseline = options.baseline;
    let about = context.device.adapter_info();
    let (features, limits, is_software) =
        (context.device.features(), context.device.limits(), about.device_type == DeviceType::Cpu);
    let has_i64 = features.contains(Features::SHADER_INT64);
    let capabilities = Capabilities {
        has_i64,
        has_atomic_i64: has_i64 && features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS),
        has_atomic_f32: features.contains(Features::SHADER_FLOAT32_ATOMIC),
        is_exact: options.precision == Precision::Exact,
        has_f64: !IN_BROWSER
            && has_i64
            && features.contains(Features::SHADER_F64)
            && probe::keeps_f64_subnormals(&context).await?,
        has_fused_multiply_add: probe::fuses_multiply_add(&context).await?,
    };
    // At the baseline a software adapter stands in for any GPU, so it runs the shapes that those run.
    let software = if IN_BROWSER { BROWSER_SOFTWARE } else { SOFTWARE };
    let mut tuning = if is_software && !is_baseline { software } else { HARDWARE };
    tuning.for_threads = tuning.for_threads.min(1 << most_threads(&limits).ilog2());
    tuning.group.threads = tuning.group.threads.min(tuning.for_threads);
    let has_subgroups = features.contains(Features::SUBGROUP);
    #[cfg(target_family = "wasm")]
    let has_subgroups = has_subgroups && crate::browser::numbers_subgroups();
    if has_subgroups && about.subgroup_max_size <= tuning.group.threads {
        tuning.group.subgroups = Some((about.subgroup_min_size, about.subgroup_max_size));
    }

    let used = [
        ("subgroups", tuning.group.subgroups.is_some()),
        ("i64", has_i64),
        ("f64", capabilities.has_f64),
        ("atomic64", capabilities.has_atomic_i64),
        ("fma", capabilities.has_fused_multiply_add),
    ];
    let hardware = match (IN_BROWSER, is_software) {
        (true, true) => "the browser's software adapter".into(),
        (true, false) => format!("the browser's GPU {}", about.name).trim_end().into(),
        _ => format!("{} on {:?}, {} {}", about.name, about.backend, about.driver, about.driver_info),
    };
    let name: String = if is_baseline { hardware + ", at the baseline" } else { hardware };
    let info = DeviceInfo {
        backend: Backend::Wgpu,
        name,
        features: used.into_iter().filter_map(|(name, is_used)| is_used.then_some(name)).collect(),
        limits: vec![
            ("bytes a binding", limits.max_storage_buffer_binding_size),
            ("bindings a dispatch", limits.max_storage_buffers_per_shader_stage.into()),
            ("workgroups a dispatch", limits.max_compute_workgroups_per_dimension.into()),
            ("shared bytes a workgroup", limits.max_compute_workgroup_storage_size.into()),
        ],
    };

    let pool = Pool::new(
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64) as usize,
        is_software && !IN_BROWSER,
    );
    let most_buffers = most_buffers(&limits);
    let limits = Limits {
        groups: limits.max_compute_workgroups_per_dimension as usize,
        threads: most_threads(&limits),
        buffers: most_buffers - 1,
        buffer_bytes: pool.chunk(),
        shared_bytes: limits.max_compute_workgroup_storage_size as usize,
        // A browser does not say which software adapter it has.
        has_loop_budget: about.name.contains("llvmpipe") || IN_BROWSER && is_software,
        has_forward_progress: false,
        has_libdevice: false,
    };
    let recorder = context.vital(|| Recorder::new(&context.device));
    context.check()?;
    Ok(Opened {
        info,
        queue: Box::new(WgpuQueue {
            context,
            pool,
            pipelines: Pipelines::new(capabilities),
            recorder,
            most_buffers,
            is_urgent: false,
        }),
        limits,
        tuning,
    })
}

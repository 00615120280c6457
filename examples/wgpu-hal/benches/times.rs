//! Times copies through wgpu's own calls, beside the direct call. `ci/hosts times` runs it.

use std::time::Instant;

use harness::host_times::{HEADER, Image, Transfer, time_direct, time_host};
use stencilblit::{LazyBlitter, Options, Platform};

fn request_adapter() -> wgpu::Adapter {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::GL,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    pollster::block_on(instance.request_adapter(&Default::default())).unwrap()
}

/// The milliseconds for the calls that the patch adds to `request_adapter`, in a process that has
/// not made them before.
fn time_probe() -> f64 {
    let context = harness::Context::open();
    let start = Instant::now();
    let _blitter = unsafe {
        let platform = Platform::from_loader(context.gl(), |name| context.0.proc_address(name));
        LazyBlitter::new(context.gl(), platform, Options::default()).unwrap()
    };
    start.elapsed().as_secs_f64() * 1e3
}

fn time_wgpu() -> String {
    let adapter = request_adapter();
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = &pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    time_host("wgpu", |Image { size: [width, height, _], pitch }| {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Depth24PlusStencil8,
            usage: wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (pitch * height).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let wait = || device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        move |transfer: Transfer<'_>| {
            let aspect = wgpu::TextureAspect::StencilOnly;
            let stencil = wgpu::TexelCopyTextureInfo { aspect, ..texture.as_image_copy() };
            match transfer {
                Transfer::Write(bytes) => {
                    queue.write_texture(stencil, bytes, layout, size);
                    queue.submit([]);
                    wait();
                }
                Transfer::Read(bytes) => {
                    let mut encoder = device.create_command_encoder(&Default::default());
                    let sink = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
                    encoder.copy_texture_to_buffer(stencil, sink, size);
                    queue.submit([encoder.finish()]);
                    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
                    wait();
                    bytes.copy_from_slice(&buffer.get_mapped_range(..).unwrap());
                    buffer.unmap();
                }
            }
        }
    })
}

fn main() {
    println!("The patch adds {:.2} ms to request_adapter.", time_probe());
    println!("{HEADER}\n{}", time_direct("Direct", &Options::default()));
    println!("{}", time_wgpu());
}

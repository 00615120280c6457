//! A device on wgpu's GL backend. wgpu panics at any error, which fails the test.

use std::sync::{Mutex, MutexGuard, PoisonError};

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    _turn: MutexGuard<'static, ()>,
}

impl Gpu {
    /// If `EXPECTED_GL` is set, the driver's version string must contain it.
    pub fn open() -> Self {
        // Mesa 22.3's llvmpipe can crash when two threads draw.
        static DRIVER: Mutex<()> = Mutex::new(());
        let _turn = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
        let adapter = adapter();
        let version = adapter.get_info().driver_info;
        assert!(version.contains(&std::env::var("EXPECTED_GL").unwrap_or_default()), "{version}");
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::DEPTH32FLOAT_STENCIL8,
            required_limits: adapter.limits(),
            ..Default::default()
        }))
        .unwrap();
        Self { adapter, device, queue, _turn }
    }

    pub fn has(&self, flag: wgpu::DownlevelFlags) -> bool {
        self.adapter.get_downlevel_capabilities().flags.contains(flag)
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    pub fn buffer(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// A texture that can be copied both ways, drawn to and sampled.
    pub fn texture(
        &self,
        format: wgpu::TextureFormat,
        size: [u32; 3],
        mips: u32,
        dimension: wgpu::TextureViewDimension,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: mips,
            texture_binding_view_dimension: Some(dimension),
            ..attachment(format, size, COPYABLE | TextureUsages::TEXTURE_BINDING)
        })
    }

    pub fn multisampled(
        &self,
        format: wgpu::TextureFormat,
        size: [u32; 3],
        sample_count: u32,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        let single = attachment(format, size, usage);
        self.device.create_texture(&wgpu::TextureDescriptor { sample_count, ..single })
    }

    /// The texels, in tight rows. They come through a buffer of `usage` with an offset and padding,
    /// whose other bytes must not change.
    pub fn read(
        &self,
        from: wgpu::TexelCopyTextureInfo<'_>,
        size: wgpu::Extent3d,
        usage: BufferUsages,
    ) -> Vec<u8> {
        let texel_bytes = from.texture.format().block_copy_size(Some(from.aspect)).unwrap();
        let padded = Padded::new(size, texel_bytes, 256);
        let length = padded.rows().last().unwrap().end;
        let filler = vec![FILLER; length.next_multiple_of(256)];
        let buffer = self.buffer(&filler, BufferUsages::COPY_DST | usage);
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: padded.layout };
        self.submit(|encoder| encoder.copy_texture_to_buffer(from, to, size));

        let bytes = &self.contents(&buffer)[..length];
        let texels: Vec<u8> = padded.rows().flat_map(|row| &bytes[row]).copied().collect();
        assert!(bytes == padded.spread(&texels), "the copy changed bytes between the rows");
        texels
    }

    /// The buffer's size must be a multiple of 256.
    fn contents(&self, buffer: &wgpu::Buffer) -> Vec<u8> {
        if buffer.usage().contains(BufferUsages::MAP_READ) {
            buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            return buffer.get_mapped_range(..).unwrap().to_vec();
        }
        // WebGL cannot copy an index buffer to one that can be mapped, so a texture carries it.
        let size = [256, u32::try_from(buffer.size() / 256).unwrap(), 1];
        let flat = wgpu::TextureViewDimension::D2;
        let texture = self.texture(wgpu::TextureFormat::Stencil8, size, 1, flat);
        let (image, size) = (texture.as_image_copy(), texture.size());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        let from = wgpu::TexelCopyBufferInfo { buffer, layout };
        self.submit(|encoder| encoder.copy_buffer_to_texture(from, image, size));
        self.read(image, size, BufferUsages::MAP_READ)
    }
}

pub const COPYABLE: TextureUsages = TextureUsages::COPY_SRC.union(TextureUsages::COPY_DST);

fn attachment(
    format: wgpu::TextureFormat,
    [width, height, layers]: [u32; 3],
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn adapter() -> wgpu::Adapter {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::GL;
    if cfg!(target_family = "wasm") {
        // WebGL signals a fence only between tasks, and each test is one task.
        descriptor.backend_options.gl.fence_behavior = wgpu::GlFenceBehavior::AutoFinish;
    }
    let instance = wgpu::Instance::new(descriptor);
    let options = wgpu::RequestAdapterOptions {
        #[cfg(target_family = "wasm")]
        compatible_surface: Some(&{
            let canvas = wgpu::web_sys::OffscreenCanvas::new(1, 1).unwrap();
            instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).unwrap()
        }),
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).unwrap()
}

const FILLER: u8 = 0xEE;

/// A layout with an offset, and with padding after each row and each layer.
pub struct Padded {
    pub layout: wgpu::TexelCopyBufferLayout,
    size: wgpu::Extent3d,
    row_bytes: u32,
}

impl Padded {
    pub fn new(size: wgpu::Extent3d, texel_bytes: u32, row_alignment: u32) -> Self {
        let row_bytes = size.width * texel_bytes;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 12,
            bytes_per_row: Some((row_bytes + 3).next_multiple_of(row_alignment)),
            rows_per_image: Some(size.height + 2),
        };
        Self { layout, size, row_bytes }
    }

    fn rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image } = self.layout;
        let first_rows =
            (0..self.size.depth_or_array_layers).map(move |layer| layer * rows_per_image.unwrap());
        first_rows.flat_map(|first| first..first + self.size.height).map(move |row| {
            let start = usize::try_from(offset).unwrap() + (row * bytes_per_row.unwrap()) as usize;
            start..start + self.row_bytes as usize
        })
    }

    /// The shortest memory that holds these tight rows in this layout.
    pub fn spread(&self, tight: &[u8]) -> Vec<u8> {
        let mut bytes = vec![FILLER; self.rows().last().unwrap().end];
        for (row, texels) in self.rows().zip(tight.chunks(self.row_bytes as usize)) {
            bytes[row].copy_from_slice(texels);
        }
        bytes
    }
}

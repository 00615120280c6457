//! A device on wgpu's GL backend. wgpu panics at any error, which fails the test.

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// If `EXPECTED_GL` is set, the driver's version string must contain it.
    pub fn open() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::GL,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let version = adapter.get_info().driver_info;
        assert!(version.contains(&std::env::var("EXPECTED_GL").unwrap_or_default()), "{version}");
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::DEPTH32FLOAT_STENCIL8,
            required_limits: adapter.limits(),
            ..Default::default()
        }))
        .unwrap();
        Self { adapter, device, queue }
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

    /// A texture that can be copied both ways and drawn to.
    pub fn texture(
        &self,
        format: wgpu::TextureFormat,
        [width, height, layers]: [u32; 3],
        mips: u32,
        dimension: wgpu::TextureViewDimension,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: mips,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST
                | TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: Some(dimension),
        })
    }

    /// The texels, in tight rows. They come through a buffer with an offset and padding, whose
    /// other bytes must not change.
    pub fn read(&self, from: wgpu::TexelCopyTextureInfo<'_>, size: wgpu::Extent3d) -> Vec<u8> {
        let texel_bytes = from.texture.format().block_copy_size(Some(from.aspect)).unwrap();
        let padded = Padded::new(size, texel_bytes, 256);
        let filler = padded.spread(&vec![FILLER; padded.tight_size()]);
        let buffer = self.buffer(&filler, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: padded.layout };
        self.submit(|encoder| encoder.copy_texture_to_buffer(from, to, size));
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();

        let bytes = &buffer.get_mapped_range(..).unwrap()[..filler.len()];
        let texels: Vec<u8> = padded.rows().flat_map(|row| &bytes[row]).copied().collect();
        assert!(bytes == padded.spread(&texels), "the copy changed bytes between the rows");
        texels
    }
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

    fn tight_size(&self) -> usize {
        self.rows().map(|row| row.len()).sum()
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

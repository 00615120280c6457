//! Writes stencil into wgpu textures, draws through it with wgpu, reads depth and stencil back,
//! and checks every texel. It exits with an error at the first that is wrong.

use anyhow::{Result, ensure};
use stencilblit_wgpu::{Copier, open_device};
use wgpu::TextureAspect::{All, DepthOnly, StencilOnly};
use wgpu::{TextureFormat as Format, TextureUsages as Usages};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 64, height: 37, depth_or_array_layers: 1 };
const TEXELS: usize = (SIZE.width * SIZE.height) as usize;
/// The draw passes where the stencil is above this, and there inverts it and writes `DEPTH`.
const THRESHOLD: u8 = 100;
const DEPTH: f32 = 0.25;

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    copier: Copier,
}

/// One mip and layer, of `SIZE`.
#[derive(Clone, Copy)]
struct Image<'a> {
    texture: &'a wgpu::Texture,
    mip: u32,
    layer: u32,
}

impl<'a> Image<'a> {
    fn last_of(texture: &'a wgpu::Texture) -> Self {
        let (mip, layer) = (texture.mip_level_count() - 1, texture.depth_or_array_layers() - 1);
        Self { texture, mip, layer }
    }

    fn info(self, aspect: wgpu::TextureAspect) -> wgpu::TexelCopyTextureInfo<'a> {
        let origin = wgpu::Origin3d { x: 0, y: 0, z: self.layer };
        wgpu::TexelCopyTextureInfo { texture: self.texture, mip_level: self.mip, origin, aspect }
    }

    fn view(self) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_mip_level: self.mip,
            base_array_layer: self.layer,
            ..Default::default()
        })
    }
}

fn rows(texel_bytes: u32) -> wgpu::TexelCopyBufferLayout {
    let bytes_per_row = Some(SIZE.width * texel_bytes);
    wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() }
}

impl Host {
    fn texture(&self, format: Format, usage: Usages, [mips, layers]: [u32; 2]) -> wgpu::Texture {
        let [width, height] = [SIZE.width, SIZE.height].map(|side| side << (mips - 1));
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: mips,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | Usages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    fn read(&mut self, from: wgpu::TexelCopyTextureInfo<'_>, texel_bytes: u32) -> Result<Vec<u8>> {
        let mut bytes = vec![0xEE; TEXELS * texel_bytes as usize];
        // SAFETY: there is one device.
        unsafe { self.copier.read_texture(from, &mut bytes, rows(texel_bytes), SIZE) }?;
        Ok(bytes)
    }

    fn pipeline(&self, format: Format) -> wgpu::RenderPipeline {
        let module = &self.device.create_shader_module(wgpu::include_wgsl!("white.wgsl"));
        let face = wgpu::StencilFaceState {
            compare: wgpu::CompareFunction::Less,
            pass_op: wgpu::StencilOperation::Invert,
            ..Default::default()
        };
        let stencil =
            wgpu::StencilState { front: face, back: face, read_mask: 0xFF, write_mask: 0xFF };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(format.has_depth_aspect()),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil,
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(Format::Rgba8Unorm.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Draws white through the stencil of `mask`, all with wgpu, and returns the colours.
    fn draw_through(&self, mask: Image<'_>, store: wgpu::StoreOp) -> Result<Vec<u8>> {
        let format = mask.texture.format();
        let colour = self.texture(Format::Rgba8Unorm, Usages::COPY_SRC, [1, 1]);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &Image::last_of(&colour).view(),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &mask.view(),
                depth_ops: format
                    .has_depth_aspect()
                    .then_some(wgpu::Operations { load: wgpu::LoadOp::Load, store }),
                stencil_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Load, store }),
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline(format));
        pass.set_stencil_reference(THRESHOLD.into());
        pass.draw(0..3, 0..1);
        drop(pass);

        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: TEXELS as u64 * 4,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let sink = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: rows(4) };
        encoder.copy_texture_to_buffer(colour.as_image_copy(), sink, SIZE);
        self.queue.submit([encoder.finish()]);
        // A failure to map shows in `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }

    fn check(&mut self, format: Format, usage: Usages, shape: [u32; 2]) -> Result<()> {
        let mask: Vec<u8> = (0..TEXELS).map(|at| (at * 167 + at / 64).to_le_bytes()[0]).collect();
        let expect = |passed: &[u8], failed: &[u8]| -> Vec<u8> {
            let texel = |&value| if value > THRESHOLD { passed } else { failed };
            mask.iter().flat_map(texel).copied().collect()
        };
        let [written, copied] = [(); 2].map(|()| self.texture(format, usage, shape));
        let (written, copied) = (Image::last_of(&written), Image::last_of(&copied));

        // The first round meets textures that wgpu thinks unwritten, the second discarded ones.
        for round in ["new", "discarded"] {
            // SAFETY: there is one device.
            unsafe { self.copier.write_texture(written.info(StencilOnly), &mask, rows(1), SIZE) }?;
            let colours = self.draw_through(written, wgpu::StoreOp::Store)?;
            ensure!(colours == expect(&[0xFF; 4], &[0; 4]), "{round}: wrong colours");
            // SAFETY: there is one device.
            unsafe { self.copier.copy_texture(written.info(All), copied.info(All), SIZE) }?;

            let inverted = mask.iter().map(|&value| if value > THRESHOLD { !value } else { value });
            let stencil: Vec<u8> = inverted.collect();
            for image in [written, copied] {
                ensure!(
                    self.read(image.info(StencilOnly), 1)? == stencil,
                    "{round}: wrong stencil"
                );
                if format == Format::Depth32FloatStencil8 {
                    let depth = self.read(image.info(DepthOnly), 4)?;
                    ensure!(depth == expect(&DEPTH.to_le_bytes(), &[0; 4]), "{round}: wrong depth");
                }
                self.draw_through(image, wgpu::StoreOp::Discard)?;
            }
        }
        ensure!(self.read(written.info(StencilOnly), 1)? == [0; TEXELS], "a discard left stencil");
        Ok(())
    }

    /// If this fails, wgpu does the copy itself, and this example is no longer needed.
    fn check_that_wgpu_refuses(&self) -> Result<()> {
        let texture = self.texture(Format::Depth24PlusStencil8, Usages::COPY_DST, [1, 1]);
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let to = Image::last_of(&texture).info(StencilOnly);
        self.queue.write_texture(to, &[0; TEXELS], rows(1), SIZE);
        let error = pollster::block_on(scope.pop()).map(|error| error.to_string());
        ensure!(error.is_some_and(|error| error.contains("DEPTH_TEXTURE_AND_BUFFER_COPIES")));
        Ok(())
    }
}

fn main() -> Result<()> {
    let (device, queue) = open_device()?;
    let mut host = Host { copier: Copier::new(&device, &queue)?, device, queue };
    println!("wgpu on {}", host.copier.driver());
    host.check_that_wgpu_refuses()?;
    for format in [Format::Stencil8, Format::Depth24PlusStencil8, Format::Depth32FloatStencil8] {
        for (name, usage, mips_and_layers) in [
            ("renderbuffer", Usages::empty(), [1, 1]),
            ("texture", Usages::TEXTURE_BINDING, [1, 1]),
            ("mip 1, layer 2 of an array", Usages::TEXTURE_BINDING, [2, 3]),
        ] {
            print!("{format:?}, {name}: ");
            host.check(format, usage, mips_and_layers)?;
            println!("right");
        }
    }
    Ok(())
}

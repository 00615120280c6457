//! The little of a WebGPU layer that the report needs: objects, passes and reading back.

use anyhow::{Context, Error, Result, ensure};
use stencilblit::glow::{self, HasContext, PixelPackData, PixelUnpackData};
use stencilblit::pipeline::{
    ColorAttachment, DepthStencilAttachment, Device, DrawError, HostSampler, HostTexture, Limits,
    Operations, RenderPass, RenderPassDescriptor, RenderPassEncoder, RenderPipeline,
    RenderPipelineDescriptor, SamplerDescriptor, TextureDescriptor, TextureFormat, TextureUsages,
    TextureViewDescriptor,
};
use stencilblit::{
    Aspect, Blitter, Layout, Options, Place, Platform, ReadCopy, Sink, Source, Texture,
    TextureCopy, TextureDescription, WriteCopy,
};

/// A context, and the objects that one step has made on it. While this exists the context is
/// current, which is what makes each `unsafe` block below sound.
pub struct Gpu<'a> {
    pub gl: &'a glow::Context,
    pub platform: &'a Platform,
    pub device: &'a mut Device,
    pub blitter: &'a mut Blitter,
    textures: Vec<Texture>,
    buffers: Vec<glow::Buffer>,
    samplers: Vec<glow::Sampler>,
    programs: Vec<glow::Program>,
}

impl<'a> Gpu<'a> {
    /// Runs `work`, and deletes the objects that it made. A GL error fails it.
    ///
    /// # Safety
    /// `gl` is current, and is the context of `platform`, `device` and `blitter`.
    pub unsafe fn run<T>(
        gl: &'a glow::Context,
        platform: &'a Platform,
        device: &'a mut Device,
        blitter: &'a mut Blitter,
        work: impl FnOnce(&mut Gpu) -> Result<T>,
    ) -> Result<T> {
        let (textures, buffers, samplers, programs) = Default::default();
        let mut gpu = Self { gl, platform, device, blitter, textures, buffers, samplers, programs };
        let outcome = work(&mut gpu);
        let errors: Vec<_> = unsafe {
            gpu.textures.into_iter().for_each(|texture| match texture {
                Texture::Texture(name) => gl.delete_texture(name),
                Texture::Renderbuffer(name) => gl.delete_renderbuffer(name),
            });
            gpu.buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
            gpu.samplers.into_iter().for_each(|sampler| gl.delete_sampler(sampler));
            gl.use_program(None);
            gpu.programs.into_iter().for_each(|program| gl.delete_program(program));
            // All are taken, or the next step would be blamed. GL has eight flags, and so has a blitter.
            let mut next = || {
                let aside = gpu.blitter.take_host_error();
                aside
                    .or_else(|| gpu.device.blitter().take_host_error())
                    .unwrap_or_else(|| gl.get_error())
            };
            (0..24).map(|_| next()).take_while(|&error| error != glow::NO_ERROR).collect()
        };
        ensure!(errors.is_empty(), "the driver raised the GL error {:#x}", errors[0]);
        outcome
    }

    /// Runs `work` with a blitter of its own.
    pub fn with_options<T>(
        &mut self,
        options: Options,
        work: impl FnOnce(&mut Gpu) -> Result<T>,
    ) -> Result<T> {
        unsafe {
            let mut blitter = Blitter::lazy(self.gl, self.platform, options)?;
            let outcome = Gpu::run(self.gl, self.platform, self.device, &mut blitter, work);
            blitter.destroy(self.gl);
            outcome
        }
    }

    pub fn pipeline(&mut self, descriptor: &RenderPipelineDescriptor) -> Result<RenderPipeline> {
        Ok(unsafe { self.device.create_render_pipeline(self.gl, descriptor) }?)
    }

    /// A texture that can be drawn to and sampled.
    pub fn texture(
        &mut self,
        format: impl Into<TextureFormat>,
        size: [u32; 3],
        mips: u32,
    ) -> Result<HostTexture> {
        let usage = TextureUsages::all() - TextureUsages::STORAGE_BINDING;
        self.create_texture(&TextureDescriptor {
            mips,
            ..TextureDescriptor::new(format, size, usage)
        })
    }

    pub fn create_texture(&mut self, descriptor: &TextureDescriptor) -> Result<HostTexture> {
        let texture = unsafe { self.device.create_texture(self.gl, descriptor) }?;
        self.textures.push(texture.raw);
        Ok(texture)
    }

    pub fn renderbuffer(&mut self, description: &TextureDescription) -> Result<HostTexture> {
        let (gl, TextureDescription { format, storage, size, .. }) = (self.gl, *description);
        let (width, height) = (size[0].try_into()?, size[1].try_into()?);
        let name = unsafe { gl.create_renderbuffer() }.map_err(Error::msg)?;
        self.textures.push(Texture::Renderbuffer(name));
        unsafe {
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(name));
            gl.renderbuffer_storage(glow::RENDERBUFFER, storage as u32, width, height);
        }
        let descriptor = TextureDescriptor::new(format, size, TextureUsages::RENDER_ATTACHMENT);
        Ok(HostTexture { raw: Texture::Renderbuffer(name), descriptor })
    }

    /// Fills one mip of an `rgba8unorm` texture with `byte`, from host memory.
    pub fn upload(&self, texture: &HostTexture, mip: u32, byte: u8) -> Result<()> {
        let (gl, [width, height, _]) = (self.gl, texture.descriptor.mip_size(mip));
        let bytes = vec![byte; 4 * width as usize * height as usize];
        let (mip, width, height) = (mip.try_into()?, width.try_into()?, height.try_into()?);
        let (data, kind) = (PixelUnpackData::Slice(Some(&bytes)), glow::UNSIGNED_BYTE);
        unsafe {
            gl.bind_texture(glow::TEXTURE_2D, Some(name(texture)?));
            gl.tex_sub_image_2d(glow::TEXTURE_2D, mip, 0, 0, width, height, glow::RGBA, kind, data);
        }
        Ok(())
    }

    pub fn buffer(&mut self, target: u32, contents: &[u8]) -> Result<glow::Buffer> {
        unsafe {
            let buffer = self.gl.create_buffer().map_err(Error::msg)?;
            self.buffers.push(buffer);
            // An index buffer's binding is part of a vertex array.
            let vertex_array = self.gl.create_vertex_array().map_err(Error::msg)?;
            self.gl.bind_vertex_array(Some(vertex_array));
            self.gl.bind_buffer(target, Some(buffer));
            self.gl.buffer_data_u8_slice(target, contents, glow::STATIC_DRAW);
            self.gl.bind_buffer(target, None);
            self.gl.delete_vertex_array(vertex_array);
            Ok(buffer)
        }
    }

    pub fn sampler(&mut self, descriptor: &SamplerDescriptor) -> Result<HostSampler> {
        let sampler = unsafe { self.device.create_sampler(self.gl, descriptor) }?;
        self.samplers.push(sampler.raw);
        Ok(sampler)
    }

    /// Links raw GLSL.
    pub fn program(&mut self, vertex: &str, fragment: &str) -> Result<glow::Program> {
        let gl = self.gl;
        unsafe {
            let program = gl.create_program().map_err(Error::msg)?;
            self.programs.push(program);
            for (stage, glsl) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)]
            {
                let shader = gl.create_shader(stage).map_err(Error::msg)?;
                gl.shader_source(shader, glsl);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            ensure!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
            Ok(program)
        }
    }

    /// A pass on one layer of one mip of a colour texture, which starts with this much red.
    pub fn colour_pass(
        &mut self,
        texture: &HostTexture,
        [mip, layer]: [u32; 2],
        red: u8,
        record: impl FnOnce(&mut RenderPassEncoder) -> Result<(), DrawError>,
    ) -> Result<()> {
        let view = texture.view(&TextureViewDescriptor::image(mip, layer))?;
        let clear = Operations::clear([f64::from(red) / 255.0, 0.0, 0.0, 1.0]);
        let color_attachments = vec![Some(ColorAttachment::new(view, clear))];
        self.pass(RenderPassDescriptor { color_attachments, ..Default::default() }, record)
    }

    /// The same on a texture with depth, which starts as `depth`.
    pub fn depth_pass(
        &mut self,
        texture: &HostTexture,
        [mip, layer]: [u32; 2],
        depth: f32,
        record: impl FnOnce(&mut RenderPassEncoder) -> Result<(), DrawError>,
    ) -> Result<()> {
        let view = texture.view(&TextureViewDescriptor::image(mip, layer))?;
        let depth = Some(Operations::clear(depth));
        let stencil = description(texture)?.format.has_stencil().then_some(Operations::clear(0));
        let depth_stencil_attachment = Some(DepthStencilAttachment { view, depth, stencil });
        self.pass(RenderPassDescriptor { depth_stencil_attachment, ..Default::default() }, record)
    }

    pub fn pass(
        &mut self,
        descriptor: RenderPassDescriptor,
        record: impl FnOnce(&mut RenderPassEncoder) -> Result<(), DrawError>,
    ) -> Result<()> {
        let pass = RenderPass::new(descriptor, &Limits::default())?;
        let mut encoder = unsafe { self.device.begin_render_pass(self.gl, &pass) }?;
        let outcome = record(&mut encoder);
        unsafe { encoder.end() }?;
        Ok(outcome?)
    }

    /// Runs raw GL with `texture` as the framebuffer's only attachment.
    pub fn attached(&self, texture: &HostTexture, work: impl FnOnce()) -> Result<()> {
        let (gl, view) = (self.gl, texture.view(&Default::default())?);
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            view.attach(gl, glow::FRAMEBUFFER, 0);
            work();
            gl.delete_framebuffer(framebuffer);
        }
        Ok(())
    }

    /// The red of the first texel of an `rgba8unorm` texture.
    pub fn red(&self, texture: &HostTexture) -> Result<u8> {
        let mut texel = [0; 4];
        let (data, kind) = (PixelPackData::Slice(Some(&mut texel)), glow::UNSIGNED_BYTE);
        self.attached(texture, || unsafe {
            self.gl.read_pixels(0, 0, 1, 1, glow::RGBA, kind, data)
        })?;
        Ok(texel[0])
    }

    /// One aspect of the first layer, in tight rows.
    pub fn read(&mut self, texture: &HostTexture, aspect: Aspect) -> Result<Vec<u8>> {
        let [width, height, _] = texture.descriptor.size;
        self.read_part(texture, aspect.into(), [width, height])
    }

    pub fn read_part(
        &mut self,
        texture: &HostTexture,
        place: Place,
        [width, height]: [u32; 2],
    ) -> Result<Vec<u8>> {
        let description = description(texture)?;
        let row = ReadCopy::new(&description, place, Layout::default(), [width, 1, 1])?;
        let layout = Layout::new(row.required_size().try_into()?, height);
        let copy = ReadCopy::new(&description, place, layout, [width, height, 1])?;
        let mut bytes = vec![0; copy.required_size().try_into()?];
        unsafe { self.blitter.read(self.gl, &copy, texture.raw, Sink::Bytes(&mut bytes)) }?;
        Ok(bytes)
    }

    /// `texels` are in tight rows.
    pub fn write(
        &mut self,
        texture: &HostTexture,
        place: Place,
        [width, height]: [u32; 2],
        texels: &[u8],
    ) -> Result<()> {
        let layout = Layout::new(u32::try_from(texels.len())? / height, height);
        let copy = WriteCopy::new(&description(texture)?, place, layout, [width, height, 1])?;
        Ok(unsafe { self.blitter.write(self.gl, &copy, texture.raw, Source::Bytes(texels)) }?)
    }

    pub fn copy(
        &mut self,
        [(source, from), (destination, to)]: [(&HostTexture, Place); 2],
        [width, height]: [u32; 2],
    ) -> Result<()> {
        let (from, to) = ((&description(source)?, from), (&description(destination)?, to));
        let copy = TextureCopy::new(from, to, [width, height, 1])?;
        Ok(unsafe { self.blitter.copy(self.gl, &copy, source.raw, destination.raw) }?)
    }

    /// Waits until the GPU has finished. A browser's `finish` may only flush, so there this also clears
    /// and reads `texel`, which is any small `rgba8unorm` texture.
    pub fn wait(&self, texel: &HostTexture) -> Result<()> {
        unsafe { self.gl.finish() };
        if cfg!(target_family = "wasm") {
            self.attached(texel, || unsafe { self.gl.clear(glow::COLOR_BUFFER_BIT) })?;
            self.red(texel)?;
        }
        Ok(())
    }
}

pub fn name(texture: &HostTexture) -> Result<glow::Texture> {
    match texture.raw {
        Texture::Texture(name) => Ok(name),
        Texture::Renderbuffer(_) => Err(Error::msg("a texture was made as a renderbuffer")),
    }
}

fn description(texture: &HostTexture) -> Result<TextureDescription> {
    texture.description().context("not a depth/stencil texture")
}

/// A random byte for each texel of an image.
pub fn noise(seed: u64, [width, height]: [u32; 2]) -> Vec<u8> {
    let mut bytes = vec![0; width as usize * height as usize];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

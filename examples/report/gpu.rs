//! The little of a WebGPU layer that the report needs: objects, passes and reading back.

use anyhow::{Context, Error, Result, ensure};
use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::pipeline::{
    ColorAttachment, DepthStencilAttachment, Device, DrawError, HostSampler, HostTexture, Limits,
    Operations, RenderPass, RenderPassDescriptor, RenderPassEncoder, RenderPipeline,
    RenderPipelineDescriptor, SamplerDescriptor, TextureDescriptor, TextureFormat, TextureUsages,
    TextureViewDescriptor,
};
use stencilblit::{Aspect, Blitter, Layout, ReadCopy, Sink, Texture};

/// A context, and the objects that one step has made on it. While this exists the context is
/// current, which is what makes each `unsafe` block below sound.
pub struct Gpu<'a> {
    pub gl: &'a glow::Context,
    device: &'a mut Device,
    blitter: &'a mut Blitter,
    textures: Vec<glow::Texture>,
    buffers: Vec<glow::Buffer>,
    samplers: Vec<glow::Sampler>,
    programs: Vec<glow::Program>,
}

impl<'a> Gpu<'a> {
    /// Runs `work`, and deletes the objects that it made. A GL error fails it.
    ///
    /// # Safety
    /// `gl` is current, and is the context of `device` and `blitter`.
    pub unsafe fn run<T>(
        gl: &'a glow::Context,
        device: &'a mut Device,
        blitter: &'a mut Blitter,
        work: impl FnOnce(&mut Gpu) -> Result<T>,
    ) -> Result<T> {
        let (textures, buffers, samplers, programs) = Default::default();
        let mut gpu = Self { gl, device, blitter, textures, buffers, samplers, programs };
        let outcome = work(&mut gpu);
        let error = unsafe {
            gpu.textures.into_iter().for_each(|texture| gl.delete_texture(texture));
            gpu.buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
            gpu.samplers.into_iter().for_each(|sampler| gl.delete_sampler(sampler));
            gl.use_program(None);
            gpu.programs.into_iter().for_each(|program| gl.delete_program(program));
            gpu.blitter.take_host_error().unwrap_or_else(|| gl.get_error())
        };
        ensure!(error == glow::NO_ERROR, "the driver raised the GL error {error:#x}");
        outcome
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
        let descriptor = TextureDescriptor { mips, ..TextureDescriptor::new(format, size, usage) };
        let texture = unsafe { self.device.create_texture(self.gl, &descriptor) }?;
        self.textures.push(name(&texture)?);
        Ok(texture)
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

    pub fn sampler(&mut self) -> Result<HostSampler> {
        let sampler =
            unsafe { self.device.create_sampler(self.gl, &SamplerDescriptor::default()) }?;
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

    /// A pass on a depth texture, which starts as zeros.
    pub fn depth_pass(
        &mut self,
        texture: &HostTexture,
        record: impl FnOnce(&mut RenderPassEncoder) -> Result<(), DrawError>,
    ) -> Result<()> {
        let (view, depth) = (texture.view(&Default::default())?, Some(Operations::clear(0.0)));
        let depth_stencil_attachment = Some(DepthStencilAttachment { view, depth, stencil: None });
        self.pass(RenderPassDescriptor { depth_stencil_attachment, ..Default::default() }, record)
    }

    fn pass(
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

    /// The stencil of a texture in tight rows, or the depth of a texture that is one row high.
    pub fn read(&mut self, texture: &HostTexture, aspect: Aspect) -> Result<Vec<u8>> {
        let description = texture.description().context("not a depth/stencil texture")?;
        let size = description.size;
        let layout =
            Layout { bytes_per_row: (size[1] > 1).then_some(size[0]), ..Layout::default() };
        let copy = ReadCopy::new(&description, aspect.into(), layout, size)?;
        let mut bytes = vec![0; copy.required_size().try_into()?];
        unsafe { self.blitter.read(self.gl, &copy, texture.raw, Sink::Bytes(&mut bytes)) }?;
        Ok(bytes)
    }

    /// Waits until the GPU has finished. A browser's `finish` may only flush, so there this also
    /// reads from `texel`, which is any `rgba8unorm` texture.
    pub fn wait(&self, texel: &HostTexture) -> Result<()> {
        unsafe { self.gl.finish() };
        if cfg!(target_family = "wasm") { self.red(texel).map(drop) } else { Ok(()) }
    }
}

pub fn name(texture: &HostTexture) -> Result<glow::Texture> {
    match texture.raw {
        Texture::Texture(name) => Ok(name),
        Texture::Renderbuffer(_) => Err(Error::msg("a texture was made as a renderbuffer")),
    }
}

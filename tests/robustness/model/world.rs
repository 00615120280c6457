//! The device and the blitter under test, and each of the host's objects beside what it should hold.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, ensure};
use harness::pipeline::canvas;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{
    self, ColorFormat, Device, DeviceDescriptor, DrawError, Features, HostTexture,
};
use stencilblit::{Aspect, Blitter, ErrorKind, Options};

use super::abilities::Abilities;
use super::commands::Pipelines;
use super::contents::Contents;
use super::mesh::Mesh;
use super::raw::Host;
use super::tally::Tally;
use super::texture::{Image, Texture};

pub const DATA_BYTES: usize = 4096;

pub struct World<'a> {
    pub gl: &'a glow::Context,
    pub host: &'a Host<'a>,
    pub abilities: Abilities,
    pub tally: &'a mut Tally,
    pub device: Device,
    pub blitter: Blitter,
    pub pipelines: Pipelines,
    pub mesh: Mesh,
    pub vertex_buffer: glow::Buffer,
    pub index_buffer: glow::Buffer,
    /// The buffer that copies and shaders read and write, and those of its bytes that are known.
    pub data_buffer: glow::Buffer,
    pub data: Vec<Option<u8>>,
    /// Every texture that has been made, for the report.
    pub history: Vec<Texture>,
    textures: BTreeMap<u32, Held>,
}

pub struct Held {
    pub texture: Texture,
    pub host: HostTexture,
    /// The format in which a pass last cleared it, if that is certain.
    pub cleared_as: Option<ColorFormat>,
    /// By mip and layer.
    images: BTreeMap<[u32; 2], Contents>,
}

impl<'a> World<'a> {
    pub fn new(host: &'a Host<'a>, abilities: Abilities, seed: u32, tally: &'a mut Tally) -> Self {
        let (gl, platform, portable) = (host.gl, host.platform, abilities.is_portable);
        let descriptor =
            DeviceDescriptor { features: Features::all(), portable, ..Default::default() };
        // Timing would choose other routes from one run of a seed to the next.
        let options = if portable { Options::portable() } else { Options::default() };
        let options = Options { time_routes: false, ..options };
        let (mesh, data) = (Mesh::new(seed.into()), harness::noise(seed.into(), DATA_BYTES));
        host.tidy();
        Self {
            gl,
            host,
            abilities,
            tally,
            device: unsafe { Device::new(gl, platform, descriptor) }.unwrap(),
            blitter: unsafe { Blitter::lazy(gl, platform, options) }.unwrap(),
            pipelines: Pipelines::default(),
            vertex_buffer: harness::buffer(gl, &mesh.vertex_bytes()),
            index_buffer: canvas::index_buffer(gl, &mesh.index_bytes()).buffer,
            mesh,
            data_buffer: harness::storage_buffer(gl, &data),
            data: data.into_iter().map(Some).collect(),
            history: Vec::new(),
            textures: BTreeMap::new(),
        }
    }

    /// The GL object of `texture`, which is made and filled if this is its first use.
    pub fn hold(&mut self, texture: Texture) -> Result<HostTexture> {
        match self.textures.get(&texture.id) {
            Some(held) => Ok(held.host),
            None => self.create(texture, None),
        }
    }

    /// Makes and fills `texture`, under the `name` of a deleted one if the context allows that.
    pub fn create(&mut self, texture: Texture, name: Option<glow::Texture>) -> Result<HostTexture> {
        self.history.push(texture);
        let host = match texture.is_mutable || name.is_some() {
            true => self.host.allocate(texture, name),
            false => unsafe { self.device.create_texture(self.gl, &texture.descriptor) }?,
        };
        let images =
            texture.images().map(|each| ([each.mip, each.layer], Contents::undefined(each)));
        let held = Held { texture, host, cleared_as: texture.color(), images: images.collect() };
        self.textures.entry(texture.id).or_insert(held).define(self.host)?;
        Ok(host)
    }

    /// Deletes `texture`, and returns the name that it had.
    pub fn delete(&mut self, texture: Texture) -> Option<stencilblit::Texture> {
        let raw = self.textures.remove(&texture.id)?.host.raw;
        harness::delete(self.gl, raw);
        Some(raw)
    }

    pub fn held(&mut self, texture: Texture) -> &mut Held {
        self.textures.get_mut(&texture.id).expect("the command holds its textures first")
    }

    pub fn contents(&self, image: Image) -> &Contents {
        &self.textures[&image.texture.id].images[&[image.mip, image.layer]]
    }

    pub fn contents_mut(&mut self, image: Image) -> &mut Contents {
        self.held(image.texture).images.get_mut(&[image.mip, image.layer]).unwrap()
    }

    /// Compares every image and buffer with the model. Then it fills what is undefined, as a layer
    /// would with zeros.
    pub fn look(&mut self) -> Result<()> {
        // Mesa 25 may read an image before it has finished drawing it.
        unsafe { self.gl.finish() };
        for Held { texture, host, images, .. } in self.textures.values_mut() {
            let seen = self.host.read(*texture, *host)?;
            images
                .values_mut()
                .zip(seen)
                .try_for_each(|(contents, seen)| contents.observe(&seen))?;
        }
        let seen = harness::read_buffer(self.gl, self.data_buffer, DATA_BYTES);
        compare_bytes(&seen, &self.data).context("the data buffer")?;
        self.data = seen.into_iter().map(Some).collect();
        self.textures.values_mut().try_for_each(|held| held.define(self.host))
    }

    /// `None` if the command was refused and the manual allows that. It must have changed nothing.
    pub fn excuse<T>(outcome: Result<T, impl Refusal>, may_be_refused: bool) -> Result<Option<T>> {
        match outcome {
            Err(error) if may_be_refused && error.is_unsupported() => Ok(None),
            outcome => outcome.map(Some).context("refused"),
        }
    }

    pub fn destroy(mut self) {
        unsafe {
            self.device.destroy(self.gl);
            self.blitter.destroy(self.gl);
            for buffer in [self.vertex_buffer, self.index_buffer, self.data_buffer] {
                self.gl.delete_buffer(buffer);
            }
        }
        self.textures.values().for_each(|held| harness::delete(self.gl, held.host.raw));
    }
}

impl Held {
    fn define(&mut self, host: &Host<'_>) -> Result<()> {
        let aspects = self.texture.color().map_or(self.texture.aspects(), |_| vec![Aspect::All]);
        for (image, contents) in self.texture.images().zip(self.images.values_mut()) {
            for &aspect in &aspects {
                if !contents.is_defined(aspect) {
                    host.fill(image, self.host, aspect, contents)?;
                }
            }
        }
        Ok(())
    }
}

pub fn compare_bytes(seen: &[u8], expected: &[Option<u8>]) -> Result<()> {
    for (at, (&seen, &expected)) in seen.iter().zip(expected).enumerate() {
        let expected = expected.unwrap_or(seen);
        ensure!(seen == expected, "byte {at} is {seen}, where {expected} was expected");
    }
    Ok(())
}

/// An error that may say "valid, but beyond this context".
pub trait Refusal: std::error::Error + Send + Sync + 'static {
    fn is_unsupported(&self) -> bool;
}

impl Refusal for DrawError {
    fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported(_))
    }
}

impl Refusal for pipeline::Error {
    fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported(_))
    }
}

impl Refusal for stencilblit::Error {
    fn is_unsupported(&self) -> bool {
        matches!(self.kind(), ErrorKind::Unsupported(_))
    }
}

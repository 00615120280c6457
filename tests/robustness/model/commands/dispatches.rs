//! A compute pass. Its dispatches move bytes among the data buffer, a uniform and the images.

use std::rc::Rc;

use anyhow::{Result, ensure};
use stencilblit::glow::HasContext;
use stencilblit::pipeline::*;

use super::Command;
use crate::model::bounds::Bounds;
use crate::model::plan::Plan;
use crate::model::texture::Image;
use crate::model::world::{DATA_BYTES, World};

/// The bytes of the data buffer that a dispatch binds, which hold any image.
const RANGE: usize = 2048;
/// What the uniform holds when a pass begins.
const FIRST_SALT: [u8; 4] = [1, 2, 3, 4];

#[derive(Debug)]
pub struct ComputePass(Vec<Dispatch>);

#[derive(Clone, Copy, Debug)]
struct Dispatch {
    kernel: Kernel,
    /// Where its range starts.
    offset: usize,
    is_indirect: bool,
}

/// The entry points of `dispatches.wgsl`.
#[derive(Clone, Copy, Debug)]
enum Kernel {
    Reverse { workgroups: u32 },
    Keep,
    Store(Image),
    Load(Image),
}

impl Kernel {
    /// Its entry point, and its workgroups.
    fn call(self) -> (&'static str, [u32; 3]) {
        let whole = |image: Image| [image.area()[0], image.area()[1], 1];
        match self {
            Self::Reverse { workgroups } => ("reverse", [workgroups, 1, 1]),
            Self::Keep => ("keep", [1; 3]),
            Self::Store(image) => ("store", whole(image)),
            Self::Load(image) => ("load", whole(image)),
        }
    }

    fn is_past_the_limit(self) -> bool {
        self.call().1[0] > Limits::default().max_compute_workgroups_per_dimension
    }
}

impl ComputePass {
    pub const NAME: &str = "a compute pass";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        let image = plan.any_image(|Image { texture, .. }| {
            texture.color() == Some(ColorFormat::Rgba8Unorm)
                && !texture.is_multisampled()
                && !texture.is_3d()
        });
        let count = plan.random.usize(2..=6);
        let dispatch = |_| {
            let workgroups = plan.pick([0, 1, 7, 64, 64, 1 << 16])?;
            let mut kernels = vec![Kernel::Reverse { workgroups }, Kernel::Keep];
            kernels.extend(image.into_iter().flat_map(|it| [Kernel::Store(it), Kernel::Load(it)]));
            let kernel = plan.pick(kernels)?;
            let offset = 256 * plan.random.usize(..=(DATA_BYTES - RANGE) / 256);
            Some(Dispatch {
                kernel,
                offset,
                is_indirect: kernel.is_past_the_limit() || plan.one_in(3),
            })
        };
        (0..count).map(dispatch).collect::<Option<_>>().map(Self)
    }

    /// Returns whether the pass ran.
    fn encode(&self, world: &mut World<'_>, [uniform, counts]: [HostBuffer; 2]) -> Result<bool> {
        let module = ShaderModule::new(include_str!("dispatches.wgsl"), Features::empty())?;
        let mut prepared = Vec::new();
        for dispatch in &self.0 {
            let stage = ProgrammableStage {
                entry_point: Some(dispatch.kernel.call().0),
                ..(&module).into()
            };
            let created = unsafe {
                world
                    .device
                    .create_compute_pipeline(world.gl, &ComputePipelineDescriptor::new(stage))
            };
            let Some(pipeline) = World::excuse(created, !world.abilities.has_es31)? else {
                return Ok(false);
            };
            prepared.push((dispatch, dispatch.group(world, &pipeline, uniform)?, pipeline));
        }
        unsafe {
            let mut encoder = world.device.begin_compute_pass(world.gl)?;
            for ((dispatch, group, pipeline), offset) in prepared.iter().zip((0..).step_by(12)) {
                encoder.set_pipeline(pipeline)?;
                encoder.set_bind_group(0, group, &[])?;
                match dispatch.is_indirect {
                    true => encoder.dispatch_workgroups_indirect(&counts, offset)?,
                    false => encoder.dispatch_workgroups(dispatch.kernel.call().1)?,
                }
            }
            encoder.end()?;
        }
        Ok(true)
    }
}

impl Dispatch {
    fn group(
        self,
        world: &mut World<'_>,
        pipeline: &ComputePipeline,
        uniform: HostBuffer,
    ) -> Result<BindGroup> {
        let other: BindingResource = match self.kernel {
            Kernel::Reverse { .. } | Kernel::Keep => uniform.into(),
            Kernel::Store(image) | Kernel::Load(image) => {
                // The other commands do without this usage, which would rule out their sRGB views.
                let mut texture = world.hold(image.texture)?;
                texture.descriptor.usage |= TextureUsages::STORAGE_BINDING;
                texture.view(&TextureViewDescriptor::image(image.mip, image.layer))?.into()
            }
        };
        let buffer = HostBuffer::new(world.data_buffer, DATA_BYTES as u64, BufferUsages::STORAGE);
        let words =
            BindingResource::Buffer { buffer, offset: self.offset as u64, size: RANGE as u64 };
        let entries = [BindGroupEntry::new(0, words), BindGroupEntry::new(1, other)];
        Ok(BindGroup::new(&pipeline.bind_group_layout(0).unwrap(), &entries)?)
    }

    fn expect(self, world: &mut World<'_>, salt: &mut [Option<u8>; 4]) {
        let range = self.offset..self.offset + RANGE;
        let mut words = world.data[range.clone()].as_chunks::<4>().0.to_vec();
        match self.kernel {
            _ if self.kernel.is_past_the_limit() => {}
            Kernel::Reverse { workgroups } => {
                for row in words.chunks_mut(8).take(workgroups as usize) {
                    row.reverse();
                    for (byte, salt) in row.as_flattened_mut().iter_mut().zip(salt.iter().cycle()) {
                        *byte = byte.zip(*salt).map(|(byte, salt)| byte ^ salt);
                    }
                }
            }
            Kernel::Keep => *salt = words[words.len() - 1],
            Kernel::Store(image) => {
                let (contents, any) = (world.contents_mut(image), Bounds { low: 0.0, high: 255.0 });
                for (pixel, word) in contents.pixels().zip(&words) {
                    contents.at_mut(pixel)[0] = word.map(|byte| byte.map_or(any, Bounds::exactly));
                }
            }
            Kernel::Load(image) => {
                let contents = world.contents(image);
                for (pixel, word) in contents.pixels().zip(&mut words) {
                    *word = contents.at(pixel)[0]
                        .map(|value| (0..=255).find(|byte| value == Bounds::exactly(*byte)));
                }
            }
        }
        world.data[range].copy_from_slice(words.as_flattened());
    }
}

impl Command for ComputePass {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let counts: Vec<_> = self.0.iter().map(|each| each.kernel.call().1).collect();
        let buffers = [&FIRST_SALT, bytemuck::cast_slice(&counts)].map(|bytes: &[u8]| {
            HostBuffer::new(
                harness::buffer(world.gl, bytes),
                bytes.len() as u64,
                BufferUsages::all(),
            )
        });
        let outcome = self.encode(world, buffers);
        buffers.iter().for_each(|each| unsafe { world.gl.delete_buffer(each.raw) });
        let (has_compute, mut salt) = (world.abilities.has_es31, FIRST_SALT.map(Some));
        ensure!(outcome? == has_compute, "a context without compute has run it");
        world.tally.count(Self::NAME, true);
        for dispatch in self.0.iter().filter(|_| has_compute) {
            dispatch.expect(world, &mut salt);
            world.tally.count("an indirect dispatch", dispatch.is_indirect);
            world.tally.count(
                "a dispatch that stores texels",
                matches!(dispatch.kernel, Kernel::Store(_)),
            );
            world
                .tally
                .count("a dispatch that loads texels", matches!(dispatch.kernel, Kernel::Load(_)));
        }
        Ok(())
    }

    fn simpler(&self) -> Vec<Rc<dyn Command>> {
        let without = |at: usize| Rc::new(Self([&self.0[..at], &self.0[at + 1..]].concat())) as _;
        (0..self.0.len()).filter(|_| self.0.len() > 1).map(without).collect()
    }
}

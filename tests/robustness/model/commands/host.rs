//! What the host does between the crate's commands, mostly without telling it.

use std::ops::Range;

use anyhow::Result;
use harness::int;
use stencilblit::glow::{self, HasContext};

use super::{Command, Pipelines};
use crate::model::mesh::Mesh;
use crate::model::plan::Plan;
use crate::model::raw::Litter;
use crate::model::texture::{Image, Texture};
use crate::model::world::{DATA_BYTES, World};

/// Ends a step.
#[derive(Debug)]
pub struct Look;

impl Command for Look {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        world.look()
    }
}

#[derive(Debug)]
pub struct Create(pub Texture);

impl Command for Create {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        world.hold(self.0).map(drop)
    }
}

/// Deletes a texture, and makes another under its name where the context lets a host choose names.
#[derive(Debug)]
pub struct Replace {
    old: Texture,
    new: Texture,
}

impl Replace {
    pub const NAME: &str = "a texture replaced";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        let at = plan.random.usize(..plan.textures.len());
        let old = plan.textures[at];
        plan.textures[at] = plan.texture(old.descriptor.format, old.descriptor.samples);
        Some(Self { old, new: plan.textures[at] })
    }
}

impl Command for Replace {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let can_choose = world.gl.version().is_embedded && cfg!(not(target_family = "wasm"));
        let name = match world.delete(self.old) {
            Some(stencilblit::Texture::Texture(name))
                if can_choose && !self.new.is_multisampled() =>
            {
                Some(name)
            }
            _ => None,
        };
        world.tally.count(Self::NAME, true);
        world.tally.count_if(can_choose, "a texture replaced under its name", name.is_some());
        world.create(self.new, name).map(drop)
    }
}

#[derive(Debug)]
pub struct Upload {
    image: Image,
    rectangle: [u32; 4],
    seed: u8,
}

impl Upload {
    pub const NAME: &str = "an upload by the host";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        let image = plan
            .any_image(|each| each.texture.color().is_some() && !each.texture.is_multisampled())?;
        let size = image.texture.mip_size(image.mip);
        let extent @ [width, height, _] = plan.any_extent(&[size]);
        let [x, y, _] = plan.any_origin(size, extent);
        Some(Self { image, rectangle: [x, y, width, height], seed: plan.random.u8(..) })
    }
}

impl Command for Upload {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let (host, texture) = (world.host, world.hold(self.image.texture)?);
        host.upload(
            self.image,
            texture,
            self.rectangle,
            self.seed.into(),
            world.contents_mut(self.image),
        );
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

/// Writes other vertices and indices into the same buffers.
#[derive(Debug)]
pub struct Remesh {
    seed: u8,
}

impl Remesh {
    pub const NAME: &str = "new vertices and indices";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        Some(Self { seed: plan.random.u8(..) })
    }
}

impl Command for Remesh {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let (gl, target, mesh) = (world.gl, glow::COPY_WRITE_BUFFER, Mesh::new(self.seed.into()));
        for (buffer, bytes) in
            [(world.vertex_buffer, mesh.vertex_bytes()), (world.index_buffer, mesh.index_bytes())]
        {
            unsafe {
                gl.bind_buffer(target, Some(buffer));
                gl.buffer_sub_data_u8_slice(target, 0, &bytes);
            }
        }
        world.mesh = mesh;
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

/// Writes other bytes into a part of the data buffer, which draws have read as storage.
#[derive(Debug)]
pub struct Restock {
    bytes: Range<usize>,
    seed: u8,
}

impl Restock {
    pub const NAME: &str = "new bytes in the data buffer";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        let start = if plan.random.bool() { 0 } else { plan.random.usize(..DATA_BYTES) };
        Some(Self {
            bytes: start..plan.random.usize(start + 1..=DATA_BYTES),
            seed: plan.random.u8(..),
        })
    }
}

impl Command for Restock {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let (gl, target) = (world.gl, glow::COPY_WRITE_BUFFER);
        let bytes = harness::noise(self.seed.into(), self.bytes.len());
        unsafe {
            gl.bind_buffer(target, Some(world.data_buffer));
            gl.buffer_sub_data_u8_slice(target, int(self.bytes.start), &bytes);
        }
        world.data.splice(self.bytes.clone(), bytes.into_iter().map(Some));
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

/// Leaves a texture's base level and maximum level at one mip, as a host's own view might.
#[derive(Debug)]
pub struct ShowLevels {
    texture: Texture,
    mip: u32,
}

impl ShowLevels {
    pub const NAME: &str = "a texture left showing one mip";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        let texture = plan.any_texture(|each| each.descriptor.mips > 1)?;
        let mip = plan.random.u32(..texture.descriptor.mips);
        // On Direct3D, ANGLE loses a texture whose size it cannot work out from the base level's.
        let sides = &texture.descriptor.size[..if texture.is_3d() { 3 } else { 2 }];
        sides.iter().all(|side| side.is_multiple_of(1 << mip)).then_some(Self { texture, mip })
    }
}

impl Command for ShowLevels {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let held = world.hold(self.texture)?;
        world.host.show_levels(self.texture, held, [int(self.mip); 2]);
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

#[derive(Debug)]
pub struct LeaveState(Vec<Litter>);

impl LeaveState {
    pub const NAME: &str = "state left by the host";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        Some(Self(Litter::ALL.into_iter().filter(|_| !plan.one_in(3)).collect()))
    }
}

impl Command for LeaveState {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        self.0.iter().for_each(|litter| world.host.litter(*litter));
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

/// Drops every pipeline, and trims the device and the blitter.
#[derive(Debug)]
pub struct Trim;

impl Trim {
    pub const NAME: &str = "a trim";

    pub fn any(_: &mut Plan) -> Option<Self> {
        Some(Self)
    }
}

impl Command for Trim {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        world.pipelines = Pipelines::default();
        unsafe {
            world.device.trim(world.gl);
            world.blitter.trim(world.gl);
        }
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

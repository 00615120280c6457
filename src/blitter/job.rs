//! The kinds of copy that each get a route of their own.

use super::error::Unsupported;
use super::route::Operation;
use crate::webgpu::copy::{LinearCopy, Region};
use crate::{Aspect, Storage, TextureCopy};

/// Drivers treat these differently enough that one can work while the other does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    Texture,
    Renderbuffer,
}

impl Surface {
    pub const BOTH: [Self; 2] = [Self::Texture, Self::Renderbuffer];

    pub fn of(region: &Region) -> Self {
        if region.is_renderbuffer { Self::Renderbuffer } else { Self::Texture }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    pub operation: Operation,
    pub storage: Storage,
    /// The source and the destination of a texture copy. Any other copy has its one surface twice.
    pub ends: [Surface; 2],
    pub is_multisampled: bool,
    /// The aspect of a texture copy that must leave the other alone.
    pub only: Option<Aspect>,
    /// Whether a texture copy takes less than whole layers, which WebGPU's never do. Drivers do the
    /// two in different ways.
    pub is_partial: bool,
}

impl Job {
    pub fn new(operation: Operation, storage: Storage, surface: Surface) -> Self {
        let ends = [surface; 2];
        Self { operation, storage, ends, is_multisampled: false, only: None, is_partial: false }
    }

    pub fn on(operation: Operation, region: &Region) -> Result<Self, Unsupported> {
        Ok(Self::new(operation, storage_of(region)?, Surface::of(region)))
    }

    /// `operation` is [`Operation::write`] or [`Operation::read`].
    pub fn linear(
        operation: fn(Aspect) -> Operation,
        LinearCopy { region, .. }: &LinearCopy,
    ) -> Result<Self, Unsupported> {
        Self::on(operation(region.aspect), region)
    }

    pub fn of(
        copy @ TextureCopy { source, destination }: &TextureCopy,
    ) -> Result<Self, Unsupported> {
        Ok(Self {
            ends: [source, destination].map(Surface::of),
            is_multisampled: source.texture.samples > 1,
            only: copy.is_one_of_two_aspects().then_some(source.aspect),
            is_partial: !(source.is_whole() && destination.is_whole()),
            ..Self::on(Operation::CopyTexture, source)?
        })
    }

    pub fn no_route(self) -> Unsupported {
        Unsupported::NoRoute { operation: self.operation, storage: self.storage }
    }

    /// Few programs have these jobs. To check them all, drivers would compile shaders for several
    /// times as long as for the others.
    pub fn is_rare(&self) -> bool {
        self.is_multisampled || self.only.is_some()
    }

    /// Every job on `storage`.
    pub fn all(storage: Storage) -> Vec<Self> {
        let mut jobs = Vec::new();
        for operation in
            Operation::ALL.into_iter().filter(|each| each.fallback().storages().contains(&storage))
        {
            let plain = Surface::BOTH.map(|surface| Self::new(operation, storage, surface));
            if operation != Operation::CopyTexture {
                jobs.extend(plain);
                continue;
            }
            let aspects = [None, Some(Aspect::Depth), Some(Aspect::Stencil)];
            for only in aspects.into_iter().filter(|only| only.is_none() || storage.is_packed()) {
                for (job, to) in plain.into_iter().flat_map(|job| Surface::BOTH.map(|to| (job, to)))
                {
                    let job = Self { ends: [job.ends[0], to], only, ..job };
                    for is_multisampled in [false, true] {
                        let job = Self { is_multisampled, ..job };
                        jobs.extend([false, true].map(|is_partial| Self { is_partial, ..job }));
                    }
                }
            }
        }
        jobs
    }
}

/// The storage of a region that a route for depth or stencil has been given.
pub fn storage_of(region: &Region) -> Result<Storage, Unsupported> {
    let format = region.texture.format;
    format.storage().ok_or(Unsupported::Format(format))
}

impl std::fmt::Display for Job {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { operation, storage, ends: [from, to], is_multisampled, only, is_partial } = self;
        let samples = if *is_multisampled { "multisampled " } else { "" };
        write!(out, "{operation:?} on {samples}{storage:?} {from:?}")?;
        if from != to {
            write!(out, " to {to:?}")?;
        }
        if *is_partial {
            write!(out, ", in part")?;
        }
        only.map_or(Ok(()), |aspect| write!(out, ", {aspect:?} alone"))
    }
}

//! The bind groups that an encoder holds, and whether they fit a pipeline. There is no GL here.

use crate::device::DrawError;
use crate::webgpu::validate::Checked;
use crate::webgpu::{
    BindGroup, BindGroupLayoutEntry, Binding, BindingResource, BindingType, BufferBindingType,
    HostBuffer, Layout, ShaderStages, Stage, StorageTextureAccess, UniqueId, require,
};

/// What a pipeline asks of the bind groups.
#[derive(Debug)]
pub struct PipelineLayout {
    /// The entries of each group, in order of binding.
    pub groups: Vec<Vec<BindGroupLayoutEntry>>,
    /// Only an automatic layout has one.
    pub exclusive: Option<UniqueId>,
    /// The bytes that the shaders read of each buffer. One that both stages read is here twice.
    sizes: Vec<(Position, u64)>,
    pub has_writable: bool,
    is_compute: bool,
}

/// Where an entry is in a [`PipelineLayout`], and so in the groups that fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    group: usize,
    entry: usize,
}

impl PipelineLayout {
    pub fn new(given: Layout<'_>, checked: &Checked) -> Self {
        let mut layout = Self {
            has_writable: checked.bind_groups.iter().flatten().any(is_writable),
            groups: checked.bind_groups.clone(),
            exclusive: matches!(given, Layout::Auto).then(UniqueId::unique),
            sizes: Vec::new(),
            is_compute: checked.first.entry().stage == Stage::Compute,
        };

        for &(binding, resource) in checked.shaders().flat_map(|shader| &shader.entry().resources) {
            if let BindingType::Buffer { min_binding_size, .. } = resource {
                layout.sizes.extend(layout.find(binding).map(|at| (at, min_binding_size)));
            }
        }
        layout
    }

    /// Validation has put every binding that a shader uses in the layout.
    pub fn find(&self, Binding { group, binding }: Binding) -> Option<Position> {
        let group = group as usize;
        let entry = self.groups.get(group)?.binary_search_by_key(&binding, |entry| entry.binding);
        Some(Position { group, entry: entry.ok()? })
    }

    pub fn entry(&self, at: Position) -> &BindGroupLayoutEntry {
        &self.groups[at.group][at.entry]
    }

    pub fn binding(&self, at: Position) -> Binding {
        Binding { group: at.group.try_into().unwrap_or(u32::MAX), binding: self.entry(at).binding }
    }

    /// The bytes that the shaders read of a buffer.
    pub fn size(&self, at: Position) -> u64 {
        let sizes = self.sizes.iter().filter(|(each, _)| *each == at);
        sizes.map(|(_, size)| *size).max().unwrap_or(0)
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> + Clone {
        let groups = self.groups.iter().enumerate();
        groups.flat_map(|(group, all)| (0..all.len()).map(move |entry| Position { group, entry }))
    }
}

pub fn is_writable(entry: &BindGroupLayoutEntry) -> bool {
    match entry.resource {
        BindingType::Buffer { ty, .. } => ty == BufferBindingType::Storage,
        BindingType::StorageTexture { access, .. } => access != StorageTextureAccess::ReadOnly,
        _ => false,
    }
}

/// The part of a buffer that is bound, with its dynamic offset added.
#[derive(Clone, Copy, Debug)]
pub struct BoundRange {
    pub buffer: HostBuffer,
    pub offset: u64,
    pub size: u64,
}

/// What `setBindGroup` has given.
#[derive(Debug, Default)]
pub struct Groups(Vec<Held>);

#[derive(Debug, Default)]
struct Held {
    group: Option<BindGroup>,
    /// Each dynamic entry's index and offset.
    offsets: Vec<(usize, u32)>,
}

/// The entries that take a dynamic offset, with their indices and buffer types.
fn dynamic_entries(group: &BindGroup) -> impl Iterator<Item = (usize, BufferBindingType)> {
    let entries = group.layout().entries().iter().enumerate();
    entries.filter_map(|(index, entry)| match entry.resource {
        BindingType::Buffer { ty, has_dynamic_offset: true, .. } => Some((index, ty)),
        _ => None,
    })
}

impl Groups {
    /// The rules of `setBindGroup` for its dynamic offsets.
    pub fn check_offsets(
        index: u32,
        group: Option<&BindGroup>,
        offsets: &[u32],
    ) -> Result<(), DrawError> {
        let (count, expected) =
            (offsets.len(), group.map_or(0, |each| dynamic_entries(each).count()));
        require!(count == expected, DrawError::DynamicOffsetCount { count, expected });
        let Some(group) = group else { return Ok(()) };
        for (&offset, (entry, ty)) in offsets.iter().zip(dynamic_entries(group)) {
            let binding =
                Binding { group: index, binding: group.layout().entries()[entry].binding };
            let alignment = group.layout().offset_alignment(ty);
            require!(
                offset.is_multiple_of(alignment),
                DrawError::UnalignedDynamicOffset { binding, offset, alignment }
            );
            if let BindingResource::Buffer { buffer, offset: start, size } =
                group.resources()[entry]
            {
                let most = buffer.size - start - size;
                require!(
                    u64::from(offset) <= most,
                    DrawError::DynamicOffsetTooLarge { binding, offset, most }
                );
            }
        }
        Ok(())
    }

    /// `setBindGroup`, once its arguments are checked. Says whether anything may have changed.
    pub fn set(&mut self, index: u32, group: Option<&BindGroup>, offsets: &[u32]) -> bool {
        let index = index as usize;
        self.0.resize_with(self.0.len().max(index + 1), Held::default);
        let held = &mut self.0[index];
        let is_same = held.group.as_ref().zip(group).is_some_and(|(old, new)| old.is(new));
        if !is_same {
            held.group = group.cloned();
        }
        held.offsets.clear();
        let entries = group.into_iter().flat_map(dynamic_entries);
        held.offsets
            .extend(offsets.iter().zip(entries).map(|(&offset, (entry, _))| (entry, offset)));
        !is_same || !offsets.is_empty()
    }

    /// What `ask` says of the sampler at a position.
    pub fn address_modes(&self, at: Position, ask: impl Fn(glow::Sampler) -> u32) -> Option<u32> {
        self.0.get(at.group)?.group.as_ref()?.address_modes(ask).get(at.entry).copied()
    }

    pub fn resource(&self, at: Position) -> Option<&BindingResource> {
        self.0.get(at.group)?.group.as_ref()?.resources().get(at.entry)
    }

    pub fn range(&self, at: Position) -> Option<BoundRange> {
        let &BindingResource::Buffer { buffer, offset, size } = self.resource(at)? else {
            return None;
        };
        let dynamic = self.0[at.group].offsets.iter().find(|(entry, _)| *entry == at.entry);
        let offset = offset + dynamic.map_or(0, |(_, offset)| u64::from(*offset));
        Some(BoundRange { buffer, offset, size })
    }

    /// The rules that WebGPU applies to the bind groups at each draw.
    pub fn check(&self, layout: &PipelineLayout) -> Result<(), DrawError> {
        // An empty layout asks for nothing.
        for (index, entries) in (0..).zip(&layout.groups).filter(|(_, each)| !each.is_empty()) {
            let group = self.0.get(index as usize).and_then(|held| held.group.as_ref());
            let given = group.ok_or(DrawError::MissingBindGroup { index })?.layout();
            require!(given.entries() == entries, DrawError::IncompatibleBindGroup { index });
            require!(given.exclusive() == layout.exclusive, DrawError::ExclusiveLayout { index });
        }
        for &(at, needed) in &layout.sizes {
            let size = self.range(at).map_or(0, |range| range.size);
            require!(
                size >= needed,
                DrawError::BindingTooSmall { binding: layout.binding(at), needed, size }
            );
        }
        if layout.has_writable { self.check_aliasing(layout) } else { Ok(()) }
    }

    /// No stage may see a writable resource through two bindings.
    fn check_aliasing(&self, layout: &PipelineLayout) -> Result<(), DrawError> {
        let own = if layout.is_compute { ShaderStages::COMPUTE } else { !ShaderStages::COMPUTE };
        let stages = |at| layout.entry(at).visibility & own;
        for written in layout.positions().filter(|at| is_writable(layout.entry(*at))) {
            let mut others = layout.positions().filter(|at| *at != written);
            let aliases =
                |at: &_| stages(written).intersects(stages(*at)) && self.meet(written, *at);
            if let Some(other) = others.find(aliases) {
                let [written, other] = [written, other].map(|at| layout.binding(at));
                return Err(DrawError::AliasedBinding { written, other });
            }
        }
        Ok(())
    }

    fn meet(&self, first: Position, second: Position) -> bool {
        use BindingResource::TextureView;
        match (self.resource(first), self.resource(second)) {
            (Some(TextureView(a)), Some(TextureView(b))) => a.overlaps(b),
            _ => self.range(first).zip(self.range(second)).is_some_and(|(a, b)| {
                a.buffer.raw == b.buffer.raw
                    && a.offset < b.offset + b.size
                    && b.offset < a.offset + a.size
            }),
        }
    }
}

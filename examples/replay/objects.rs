//! Makes a trace's objects, and finds them again by their ids.

use std::any::Any;
use std::collections::HashMap;

use anyhow::{Context as _, Result, bail, ensure};
use harness::pipeline::json::{get, get_or, list, with_compute_module, with_modules};
use layer::webgpu::{
    Buffer, ComputePipeline, Device, MAX_BUFFER_SIZE, RenderPipeline, Resource, Texture,
    TextureView,
};
use serde_json::Value;
use stencilblit::Place;
use stencilblit::pipeline::{
    BindGroupLayout, BindGroupLayoutEntry, ShaderModule, TextureViewDescriptor,
};

/// The entries of each group.
struct PipelineLayout(Vec<Vec<BindGroupLayoutEntry>>);

#[derive(Default)]
pub struct Objects(HashMap<u64, Box<dyn Any>>);

impl Objects {
    /// The object that `json` names, as an id or as `{"$": id}`.
    pub fn get<T: Any>(&self, json: &Value) -> Result<&T> {
        self.find(json).with_context(|| {
            let kind = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
            format!("{json} names no {kind}")
        })
    }

    /// The same where WebGPU takes null.
    pub fn nullable<T: Any>(&self, json: &Value) -> Result<Option<&T>> {
        (!json.is_null()).then(|| self.get(json)).transpose()
    }

    fn find<T: Any>(&self, json: &Value) -> Option<&T> {
        self.0.get(&json.get("$").unwrap_or(json).as_u64()?)?.downcast_ref()
    }

    /// A view, for which WebGPU also takes a texture.
    pub fn view(&self, json: &Value) -> Result<TextureView> {
        self.find_view(json).with_context(|| format!("{json} names no view"))
    }

    fn find_view(&self, json: &Value) -> Option<TextureView> {
        let whole = || create_view(self.find(json)?, TextureViewDescriptor::default()).ok();
        self.find(json).cloned().or_else(whole)
    }

    /// `GPUTexelCopyTextureInfo`
    pub fn image(&self, call: &Value, key: &str) -> Result<(&Texture, Place)> {
        Ok((self.get(&call[key]["texture"])?, get(call, key)?))
    }

    pub fn create(&mut self, device: &mut Device, op: &str, call: &Value) -> Result<()> {
        let (id, d) = (get(call, "id")?, &call["d"]);
        let object: Box<dyn Any> = match op {
            "createBuffer" => {
                let size: u64 = get(d, "size")?;
                ensure!(size <= MAX_BUFFER_SIZE, "a buffer of {size} bytes is too large");
                Box::new(device.create_buffer(get(d, "usage")?, &vec![0; size.try_into()?])?)
            }
            "createTexture" => Box::new(device.create_texture(get(call, "d")?)?),
            "createView" => Box::new(create_view(self.get(&call["texture"])?, get(call, "d")?)?),
            "createSampler" => Box::new(device.create_sampler(get(call, "d")?)?),
            "createShaderModule" => {
                Box::new(device.create_shader_module(&get::<String, _>(d, "code")?)?)
            }
            "createBindGroupLayout" => {
                Box::new(device.create_bind_group_layout(&get::<Vec<_>, _>(d, "entries")?)?)
            }
            "getBindGroupLayout" => {
                let (pipeline, index) = (&call["pipeline"], get(call, "index")?);
                Box::new(match self.find::<ComputePipeline>(pipeline) {
                    Some(pipeline) => pipeline.bind_group_layout(index)?,
                    None => self.get::<RenderPipeline>(pipeline)?.bind_group_layout(index)?,
                })
            }
            "createPipelineLayout" => {
                let groups = list(&d["bindGroupLayouts"])?.iter().map(|group| {
                    let layout: Option<&BindGroupLayout> = self.nullable(group)?;
                    Ok(layout.map(|layout| layout.entries().to_vec()).unwrap_or_default())
                });
                Box::new(PipelineLayout(groups.collect::<Result<_>>()?))
            }
            "createBindGroup" => {
                let entries = list(&d["entries"])?;
                let views: Vec<_> =
                    entries.iter().map(|each| self.find_view(&each["resource"])).collect();
                let entries = entries.iter().zip(&views).map(|(entry, view)| {
                    let resource = match view {
                        Some(view) => Resource::View(view),
                        None => self.buffer_or_sampler(&entry["resource"])?,
                    };
                    Ok((get(entry, "binding")?, resource))
                });
                let entries = entries.collect::<Result<Vec<_>>>()?;
                Box::new(device.create_bind_group(self.get(&d["layout"])?, &entries)?)
            }
            "createRenderPipeline" => {
                let vertex: &ShaderModule = self.get(&d["vertex"]["module"])?;
                let fragment = if d["fragment"].is_null() {
                    vertex
                } else {
                    self.get(&d["fragment"]["module"])?
                };
                Box::new(with_modules(d, [vertex, fragment], self.groups(d)?, |d| {
                    device.create_render_pipeline(d)
                })??)
            }
            "createComputePipeline" => {
                let module = self.get(&d["compute"]["module"])?;
                Box::new(with_compute_module(d, module, self.groups(d)?, |d| {
                    device.create_compute_pipeline(d)
                })??)
            }
            _ => bail!("unknown call"),
        };
        self.0.insert(id, object);
        Ok(())
    }

    /// The entries of each group in a pipeline's descriptor, unless its layout is automatic.
    fn groups(&self, pipeline: &Value) -> Result<Option<&[Vec<BindGroupLayoutEntry>]>> {
        let layout =
            (pipeline["layout"] != "auto").then(|| self.get(&pipeline["layout"])).transpose()?;
        Ok(layout.map(|PipelineLayout(groups)| &groups[..]))
    }

    fn buffer_or_sampler(&self, json: &Value) -> Result<Resource<'_>> {
        if let Some(buffer) = self.nullable::<Buffer>(&json["buffer"])? {
            let offset = get_or(json, "offset", 0)?;
            let size = get_or(json, "size", buffer.size().saturating_sub(offset))?;
            return Ok(Resource::BufferRange(buffer, offset, size));
        }
        let found =
            self.find(json).map(Resource::Buffer).or(self.find(json).map(Resource::Sampler));
        found.with_context(|| format!("{json} names no resource"))
    }
}

fn create_view(texture: &Texture, mut view: TextureViewDescriptor) -> Result<TextureView> {
    view.dimension.get_or_insert(texture.descriptor().default_view_dimension());
    texture.create_view(view)
}

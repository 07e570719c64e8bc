//! The pipelines, and the callback by which egui's render pass runs them.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::binding_types::{
    sampler, storage_buffer_read_only_sized, texture_2d, uniform_buffer_sized,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_world::RenderEntity;
use bevy_egui::egui::{PaintCallbackInfo, Painter};
use bevy_egui::render::{EguiBevyPaintCallback, EguiBevyPaintCallbackImpl, EguiPipelineKey};
use bytemuck::{Pod, Zeroable};
use throng::grid::Area;

use super::atlas;
use crate::window::camera::Camera;

#[derive(Clone, Copy)]
pub(super) enum Program {
    Map,
    /// One triangle an agent.
    Sprites,
    /// The pixels that [`Gpu::scatter`] has written.
    Points,
    Strokes,
    /// These two need depth, and so are [rendered](Gpu::render) into a picture for the last to show.
    Faces,
    Figures,
    Picture,
}

/// The formats and samples of a picture's colours, their depths, and what they come to.
pub(super) const PICTURE: [(TextureFormat, u32); 3] =
    [(TextureFormat::Rgba8UnormSrgb, 4), (TextureFormat::Depth32Float, 4), (TextureFormat::Rgba8UnormSrgb, 1)];

impl Program {
    /// Its shader, the stem of its entry points, and the vertices of one item.
    fn parts(self) -> (&'static str, &'static str, u32) {
        match self {
            Self::Map => (include_str!("map.wgsl"), "map", 6),
            Self::Sprites => (include_str!("crowd.wgsl"), "sprite", 3),
            Self::Points => (include_str!("points.wgsl"), "point", 6),
            Self::Strokes => (include_str!("strokes.wgsl"), "stroke", 6),
            Self::Faces => (include_str!("level.wgsl"), "face", 3),
            Self::Figures => (include_str!("figures.wgsl"), "figure", 6),
            Self::Picture => (include_str!("picture.wgsl"), "picture", 6),
        }
    }
}

/// The uniforms of `view.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct View {
    centre: Vec2,
    /// Half the viewport, in pixels.
    half_size: Vec2,
    pub map_size: Vec2,
    /// Pixels a cell.
    pub scale: f32,
    pixels_per_point: f32,
    pub lag: f32,
    /// In pixels.
    pub least_radius: f32,
    count: u32,
    pub cut: f32,
    pub heights: [f32; 4],
    pub projection: [f32; 16],
    sprites: [[f32; 4]; atlas::SPRITES],
}

impl View {
    /// The viewport is the painter's clip rectangle.
    pub fn new(camera: &Camera, painter: &Painter) -> Self {
        let (viewport, pixels_per_point) = (painter.clip_rect(), painter.pixels_per_point());
        Self {
            centre: camera.in_cells(viewport.center()),
            half_size: Vec2::new(viewport.width(), viewport.height()) * pixels_per_point / 2.0,
            scale: camera.zoom * pixels_per_point,
            pixels_per_point,
            ..default()
        }
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        (2.0 * self.half_size).ceil().as_uvec2().max(UVec2::ONE)
    }
}

/// The graphics device, and what all layers share.
pub struct Gpu {
    device: RenderDevice,
    queue: RenderQueue,
    layout: BindGroupLayout,
    /// Each is made on first use, when the format of the target is known.
    pipelines: Arc<[OnceLock<RenderPipeline>; 7]>,
    sampler: Sampler,
    no_items: Buffer,
    scatter: ComputePipeline,
    pub(super) atlas: TextureView,
    sprites: [[f32; 4]; atlas::SPRITES],
}

impl Gpu {
    pub fn new(device: RenderDevice, queue: RenderQueue) -> Self {
        let entries = (
            uniform_buffer_sized(false, None),
            texture_2d(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
            storage_buffer_read_only_sized(false, None),
        );
        let entries = BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, entries);
        let smooth = SamplerDescriptor { mag_filter: FilterMode::Linear, min_filter: FilterMode::Linear, ..default() };
        let (image, sprites) = atlas::build();
        let texels = image.data.as_deref().unwrap_or_default();
        let atlas = device.create_texture_with_data(&queue, &image.texture_descriptor, default(), texels);
        Self {
            layout: device.create_bind_group_layout("layer", &entries),
            pipelines: default(),
            sampler: device.create_sampler(&smooth),
            no_items: storage(&device, 16),
            scatter: device.create_compute_pipeline(&RawComputePipelineDescriptor {
                label: Some("scatter"),
                layout: None,
                module: &shader(&device, include_str!("crowd.wgsl")),
                entry_point: Some("scatter"),
                compilation_options: default(),
                cache: None,
            }),
            atlas: atlas.create_view(&default()),
            sprites,
            device,
            queue,
        }
    }

    pub(super) fn map_texture(&self, size: IVec2) -> Texture {
        self.texture(size, TextureFormat::Rgba8UnormSrgb, 1, TextureUsages::COPY_DST)
    }

    pub(super) fn target(&self, size: UVec2, format: TextureFormat, samples: u32) -> TextureView {
        self.texture(size.as_ivec2(), format, samples, TextureUsages::RENDER_ATTACHMENT).create_view(&default())
    }

    fn texture(&self, size: IVec2, format: TextureFormat, sample_count: u32, usage: TextureUsages) -> Texture {
        self.device.create_texture(&TextureDescriptor {
            label: None,
            size: extent(size),
            mip_level_count: 1,
            sample_count,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | usage,
            view_formats: &[],
        })
    }

    pub(super) fn write(&self, texture: &Texture, area: Area, texels: &[u8]) {
        let origin = Origin3d { x: area.min.x as u32, y: area.min.y as u32, z: 0 };
        let rows = TexelCopyBufferLayout { bytes_per_row: Some(4 * area.size().x as u32), ..default() };
        let target = TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
        self.queue.write_texture(target, texels, rows, extent(area.size()));
    }

    /// The buffer, which is first replaced if it is too small.
    fn reserve<'a>(&self, buffer: &'a mut Option<Buffer>, size: u64) -> &'a Buffer {
        buffer.take_if(|buffer| buffer.size() < size);
        buffer.get_or_insert_with(|| storage(&self.device, size.next_power_of_two()))
    }

    pub(super) fn fill(&self, buffer: &mut Option<Buffer>, bytes: &[u8]) {
        self.queue.write_buffer(self.reserve(buffer, bytes.len() as u64), 0, bytes);
    }

    fn uniforms(&self, view: View, count: u32) -> Buffer {
        self.device.create_buffer_with_data(&BufferInitDescriptor {
            label: Some("view"),
            contents: bytemuck::bytes_of(&View { sprites: self.sprites, count, ..view }),
            usage: BufferUsages::UNIFORM,
        })
    }

    /// Writes instances into `points`, which has a word for each pixel of the viewport. For shapes of
    /// a pixel or two, that is far quicker than setting up a triangle or even a point for each.
    pub(super) fn scatter(&self, view: View, instances: &Buffer, count: u32, points: &mut Option<Buffer>) {
        let size = 4 * view.size().as_u64vec2().element_product();
        let (points, view) = (self.reserve(points, size), self.uniforms(view, count));
        let buffers =
            ((0, view.as_entire_binding()), (3, instances.as_entire_binding()), (4, points.as_entire_binding()));
        let layout = self.scatter.get_bind_group_layout(0).into();
        let bindings = self.device.create_bind_group("scatter", &layout, &BindGroupEntries::with_indices(buffers));
        let mut commands = self.device.create_command_encoder(&default());
        commands.clear_buffer(points, 0, Some(size));
        let mut pass = commands.begin_compute_pass(&default());
        pass.set_pipeline(&self.scatter);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
        drop(pass);
        self.queue.submit([commands.finish()]);
    }

    pub(super) fn paint(
        &self,
        painter: &Painter,
        program: Program,
        view: View,
        texture: &TextureView,
        items: Option<&Buffer>,
        count: u32,
    ) {
        let call = self.call(program, view, texture, items, count);
        painter.add(EguiBevyPaintCallback::new_paint_callback(painter.clip_rect(), call));
    }

    /// Draws some batches into a [picture](PICTURE), now.
    pub(super) fn render<'a>(
        &self,
        [samples, depths, picture]: &[TextureView; 3],
        view: View,
        batches: impl Iterator<Item = (Program, &'a Buffer, u32)>,
    ) {
        let colours = RenderPassColorAttachment {
            view: samples,
            depth_slice: None,
            resolve_target: Some(picture),
            ops: default(),
        };
        let depth_ops = Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard });
        let mut commands = self.device.create_command_encoder(&default());
        let mut pass = commands.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(colours)],
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: depths,
                depth_ops,
                stencil_ops: None,
            }),
            ..default()
        });
        for (program, items, count) in batches {
            let call = self.call(program, view, &self.atlas, Some(items), count);
            pass.set_pipeline(call.pipeline(&self.device, PICTURE[0].0));
            pass.set_bind_group(0, &*call.bindings, &[]);
            pass.draw(call.vertices(), 0..1);
        }
        drop(pass);
        self.queue.submit([commands.finish()]);
    }

    fn call(
        &self,
        program: Program,
        view: View,
        texture: &TextureView,
        items: Option<&Buffer>,
        count: u32,
    ) -> DrawCall {
        let view = self.uniforms(view, count);
        let items = items.unwrap_or(&self.no_items).as_entire_binding();
        let entries = BindGroupEntries::sequential((view.as_entire_binding(), texture, &self.sampler, items));
        DrawCall {
            program,
            count,
            bindings: self.device.create_bind_group("layer", &self.layout, &entries),
            layout: self.layout.clone(),
            pipelines: self.pipelines.clone(),
        }
    }
}

fn shader(device: &RenderDevice, source: &str) -> ShaderModule {
    let source = ShaderSource::Wgsl([include_str!("view.wgsl"), source].concat().into());
    device.create_and_validate_shader_module(ShaderModuleDescriptor { label: None, source })
}

fn extent(size: IVec2) -> Extent3d {
    Extent3d { width: size.x as u32, height: size.y as u32, depth_or_array_layers: 1 }
}

fn storage(device: &RenderDevice, size: u64) -> Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor { label: Some("items"), size, usage, mapped_at_creation: false })
}

struct DrawCall {
    program: Program,
    count: u32,
    bindings: BindGroup,
    layout: BindGroupLayout,
    pipelines: Arc<[OnceLock<RenderPipeline>; 7]>,
}

impl DrawCall {
    fn vertices(&self) -> std::ops::Range<u32> {
        0..self.count * self.program.parts().2
    }

    fn pipeline(&self, device: &RenderDevice, format: TextureFormat) -> &RenderPipeline {
        self.pipelines[self.program as usize].get_or_init(|| self.new_pipeline(device, format))
    }

    fn new_pipeline(&self, device: &RenderDevice, format: TextureFormat) -> RenderPipeline {
        let has_depth = matches!(self.program, Program::Faces | Program::Figures);
        let (source, name, _) = self.program.parts();
        let module = &shader(device, source);
        let layout = PipelineLayoutDescriptor { bind_group_layouts: &[Some(&self.layout)], ..default() };

        let blend = matches!(self.program, Program::Sprites | Program::Strokes | Program::Picture)
            .then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        device.create_render_pipeline(&RawRenderPipelineDescriptor {
            label: Some(name),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: RawVertexState {
                module,
                entry_point: Some(&format!("{name}_vertex")),
                compilation_options: default(),
                buffers: &[],
            },
            fragment: Some(RawFragmentState {
                module,
                entry_point: Some(&format!("{name}_fragment")),
                compilation_options: default(),
                targets: &[Some(ColorTargetState { format, blend, write_mask: ColorWrites::ALL })],
            }),
            primitive: default(),
            depth_stencil: has_depth.then(|| DepthStencilState {
                format: PICTURE[1].0,
                depth_write_enabled: Some(true),
                depth_compare: Some(CompareFunction::Less),
                stencil: default(),
                bias: default(),
            }),
            multisample: MultisampleState { count: if has_depth { PICTURE[0].1 } else { 1 }, ..default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

impl EguiBevyPaintCallbackImpl for DrawCall {
    fn update(&self, _: PaintCallbackInfo, _: RenderEntity, _: EguiPipelineKey, _: &mut World) {}

    fn render<'pass>(
        &self,
        _: PaintCallbackInfo,
        pass: &mut TrackedRenderPass<'pass>,
        _: RenderEntity,
        key: EguiPipelineKey,
        world: &'pass World,
    ) {
        let pass = pass.wgpu_pass();
        pass.set_pipeline(self.pipeline(world.resource(), key.target_format));
        pass.set_bind_group(0, &*self.bindings, &[]);
        pass.draw(self.vertices(), 0..1);
    }
}

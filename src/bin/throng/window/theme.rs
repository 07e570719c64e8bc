//! The look of the panel, and the small widgets that its tabs share.

use bevy_egui::egui::{
    self, Align, Button, Color32, CornerRadius, FontId, Frame, Layout, Response, RichText, Sense, Stroke, TextStyle,
    Ui, vec2,
};

use super::palette;

pub fn install(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        let sizes =
            [(TextStyle::Small, 12.0), (TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Heading, 19.0)];
        style.text_styles.extend(sizes.map(|(role, size)| (role, FontId::proportional(size))));
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 6.0), vec2(8.0, 3.0));
        (spacing.interact_size.y, spacing.slider_rail_height, spacing.tooltip_width) = (22.0, 5.0, 320.0);

        spacing.scroll = egui::style::ScrollStyle::thin();

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (palette::PANEL, palette::CARD, palette::VOID);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (palette::CHOSEN, Color32::WHITE);
        (visuals.window_stroke, visuals.window_corner_radius) =
            (Stroke::new(1.0, palette::CONTROL), CornerRadius::same(8));
        (visuals.slider_trailing_fill, visuals.handle_shape) = (true, egui::style::HandleShape::Circle);
        (visuals.weak_text_color, visuals.faint_bg_color) = (Some(palette::MUTED), palette::CARD);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = palette::CONTROL;
        for (widget, fill) in [
            (&mut widgets.noninteractive, palette::PANEL),
            (&mut widgets.inactive, palette::CONTROL),
            (&mut widgets.hovered, palette::HOVER),
            (&mut widgets.active, palette::CHOSEN),
            (&mut widgets.open, palette::HOVER),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, CornerRadius::same(4));
            widget.fg_stroke.color = palette::TEXT;
        }
    });
}

pub fn card() -> Frame {
    Frame::new().fill(palette::CARD).corner_radius(7).inner_margin(9)
}

/// A card that floats over the map.
pub fn floating<R>(ui: &Ui, name: &str, corner: egui::Align2, add: impl FnOnce(&mut Ui) -> R) -> R {
    let place = corner.pos_in_rect(&ui.max_rect().shrink(10.0));
    let frame = card().fill(palette::PANEL).stroke(Stroke::new(1.0, palette::CONTROL));
    let area = egui::Area::new(egui::Id::new(name)).pivot(corner).fixed_pos(place).fade_in(false);
    area.show(ui.ctx(), |ui| frame.show(ui, add).inner).inner
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(title.to_uppercase()).size(11.5).extra_letter_spacing(1.2).color(palette::TEAL));
}

pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).small().weak())
}

/// A name on the left, and its value on the right.
pub fn fact(ui: &mut Ui, name: &str, value: impl Into<RichText>) -> Response {
    let row = |ui: &mut Ui| {
        ui.weak(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(value.into()));
    };
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 16.0), Layout::left_to_right(Align::Center), row).response
}

/// A dot of colour and what it stands for, kept together when the row wraps.
pub fn legend(ui: &mut Ui, colour: Color32, text: &str) {
    let text = ui.painter().layout_no_wrap(text.into(), FontId::proportional(12.0), palette::MUTED);
    let (rect, _) = ui.allocate_exact_size(text.size() + vec2(11.0, 0.0), Sense::hover());
    ui.painter().circle_filled(rect.left_center() + vec2(4.0, 0.0), 3.5, colour);
    ui.painter().galley(rect.min + vec2(11.0, 0.0), text, palette::MUTED);
}

pub fn legends<T: AsRef<str>>(ui: &mut Ui, entries: impl IntoIterator<Item = (Color32, T)>) {
    ui.scope(|ui| {
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.y) = (14.0, 2.0);
        ui.horizontal_wrapped(|ui| entries.into_iter().for_each(|(colour, text)| legend(ui, colour, text.as_ref())));
    });
}

/// Buttons across the full width, of which the one for `value` is lit. Each option has a name
/// and a tooltip.
pub fn segments<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str, &str)]) -> bool {
    let font = TextStyle::Button.resolve(ui.style());
    let widths =
        options.iter().map(|(_, name, _)| ui.painter().layout_no_wrap((*name).into(), font.clone(), palette::TEXT));
    let widths: Vec<f32> = widths.map(|text| text.size().x).collect();
    let slack = (ui.available_width() + 2.0 - widths.iter().sum::<f32>()) / options.len() as f32 - 2.0;
    let row = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 1.0);
        let clicked = options.iter().zip(widths).filter(|((option, name, tip), width)| {
            ui.add_sized([width + slack, 24.0], Button::new(*name).selected(option == value))
                .on_hover_text(*tip)
                .clicked()
        });
        clicked.reduce(|first, _| first).map(|(&(option, ..), _)| option)
    };
    ui.horizontal(row).inner.map(|option| *value = option).is_some()
}

/// A drop-down list.
pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> Response {
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |&(_, name)| name);
    let list =
        egui::ComboBox::from_id_salt(ui.next_auto_id()).selected_text(shown).width(ui.spacing().slider_width + 56.0);
    list.show_ui(ui, |ui| options.iter().for_each(|&(option, name)| _ = ui.selectable_value(value, option, name)))
        .response
}

/// A row with a name, a control and a button that puts `default` back. Says whether it changed.
pub fn setting<T: PartialEq + Copy>(
    ui: &mut Ui,
    (name, tip): (&str, &str),
    value: &mut T,
    default: T,
    control: impl FnOnce(&mut Ui, &mut T) -> Response,
) -> bool {
    let before = *value;
    ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(96.0, 22.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(96.0);
            ui.label(name).on_hover_text(tip);
        });
        (ui.spacing_mut().slider_width, ui.spacing_mut().button_padding.x) = (ui.available_width() - 90.0, 4.0);
        control(ui, value).on_hover_text(tip);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let colour = if *value == default { palette::HOVER } else { palette::AMBER };
            let reset = ui.add(Button::new(RichText::new("⟲").color(colour)).frame(false));
            if reset.on_hover_text("Back to the default").clicked() {
                *value = default;
            }
        });
    });
    *value != before
}

/// A slider that leaves alone a value which a file has set outside its range.
pub fn slider<T: egui::emath::Numeric>(value: &mut T, range: std::ops::RangeInclusive<T>) -> egui::Slider<'_> {
    egui::Slider::new(value, range).clamping(egui::SliderClamping::Edits)
}

/// A bar of coloured parts, whose full length stands for `whole`.
pub fn stacked_bar(ui: &mut Ui, whole: f32, parts: impl Iterator<Item = (Color32, f32)>) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 9.0), Sense::hover());
    ui.painter().rect_filled(rect, 2, palette::VOID);
    parts.fold(rect.left(), |left, (colour, part)| {
        let right = (left + rect.width() * part / whole.max(f32::MIN_POSITIVE)).min(rect.right());
        ui.painter().rect_filled(rect.with_min_x(left).with_max_x(right), 0, colour);
        right
    });
    response
}

/// A number in a few characters: `0.25`, `31.4`, `860`, `12k`, `3.4M`.
pub fn brief(value: f32) -> String {
    match value {
        1e6.. => format!("{:.1}M", value / 1e6),
        1e4.. => format!("{:.0}k", value / 1e3),
        _ if value >= 100.0 || value.fract() == 0.0 => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

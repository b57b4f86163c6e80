//! The web page's simulation in a window: `cargo run --release -p granum-desktop`.
//!
//! Drag to add drops. R starts again, and A makes a kernel abort. The title shows the statistics.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use granum::wgpu;
use granum_reaction::{Dish, Rates, Screen, Statistics};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const STEPS_PER_FRAME: u32 = 16;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Running {
    window: Arc<Window>,
    screen: Screen,
    dish: Dish,
    /// The pointer's place, as fractions of the window.
    pointer: [f32; 2],
    is_pressed: bool,
}

impl Running {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("Granum").with_inner_size(LogicalSize::new(1200, 600));
        let window = Arc::new(events.create_window(attributes)?);
        let (instance, size) = (wgpu::Instance::default(), window.inner_size().into());
        let (screen, device) = pollster::block_on(Screen::open(&instance, window.clone(), size))?;
        println!("running on {device}");
        Ok(Self { window, screen, dish: Dish::new(&device)?, pointer: [0.5; 2], is_pressed: false })
    }

    fn frame(&mut self) -> granum::Result<()> {
        if self.is_pressed {
            self.dish.drop_at(self.pointer[0], self.pointer[1])?;
        }
        self.dish.advance(Rates::CORAL, STEPS_PER_FRAME)?;
        self.screen.draw(self.dish.shade()?)?;
        let Statistics { mean, peak, coverage } = pollster::block_on(self.dish.statistics())?;
        self.window.set_title(&format!("Granum: mean {mean:.4}, peak {peak:.3}, {:.1}% covered", 100.0 * coverage));
        self.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, event: WindowEvent) -> granum::Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.frame()?,
            WindowEvent::Resized(size) => self.screen.resize(size.into()),
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => self.is_pressed = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let size = self.window.inner_size();
                self.pointer = [position.x as f32 / size.width as f32, position.y as f32 / size.height as f32];
            }
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => match event.text.as_deref() {
                Some("r" | "R") => self.dish.seed()?,
                Some("a" | "A") => match pollster::block_on(self.dish.overstep(Rates::CORAL)) {
                    Err(granum::Error::Abort(report)) => println!("{report}"),
                    other => other?,
                },
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }
}

/// Empty until the system lets it open a window.
struct Application(Result<Option<Running>>);

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Ok(None) = self.0 {
            self.0 = Running::open(events).map(Some);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            events.exit();
        } else if let Ok(Some(running)) = &mut self.0
            && let Err(error) = running.handle(event)
        {
            self.0 = Err(error.into());
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.0.is_err() {
            events.exit();
        }
    }
}

fn run() -> Result<()> {
    let mut application = Application(Ok(None));
    EventLoop::new()?.run_app(&mut application)?;
    application.0.map(drop)
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

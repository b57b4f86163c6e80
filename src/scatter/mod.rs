//! `parallel_scatter`: many reductions at once, into the elements of a view.
//!
//! | Where | Method |
//! |---|---|
//! | CPU | each stretch of the range has a copy of the target, and the copies are combined in order (`copies`) |
//! | GPU, if the reducer is atomic operations | a workgroup has copies or a cache of it in shared memory |
//! | elsewhere, and for the same bits everywhere | updates are logged, sorted by position and scanned (`sorted`) |

mod copies;
mod sorted;
mod view;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::{PoisonError, RwLock};

use granum_runtime::{Launch, Plan, Region};
use granum_shaders::job::{Job, KernelSource, Parameter};
use granum_shaders::schedule::scatter::{Method, Survey, analyse_scatter, survey};
pub use view::ScatterView;

use crate::patterns::{bind_reducer, reducer_source};
use crate::policy::Position;
use crate::reducers::Reduction;
use crate::{Backend, Body, Device, Element, Error, Kernel, Policy, Precision, Result, SubviewMut, View, kernel};

/// A view, and the reducer that [`parallel_scatter`](Device::parallel_scatter) is to combine items into it with.
#[must_use = "it does nothing until `parallel_scatter` is given it"]
pub struct Scatter<'a, P, R, const N: usize = 1> {
    view: &'a mut View<P, N>,
    reducer: R,
    resets: bool,
    most_updates: Option<usize>,
}

impl<P: Element, const N: usize> View<P, N> {
    /// The view as the target of a [`parallel_scatter`](Device::parallel_scatter) with `reducer`.
    pub fn scatter<R>(&mut self, reducer: R) -> Scatter<'_, P, R, N> {
        Scatter { view: self, reducer, resets: false, most_updates: None }
    }
}

impl<P: Element, const N: usize> SubviewMut<'_, P, N> {
    /// As [`View::scatter`].
    pub fn scatter<R>(&mut self, reducer: R) -> Scatter<'_, P, R, N> {
        self.view_mut().scatter(reducer)
    }
}

impl<P, R, const N: usize> Scatter<'_, P, R, N> {
    /// Starts each element from the reducer's identity, not from what it holds. This clears poison.
    ///
    /// ```
    /// use granum::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let mut least = View::<u32>::zeros(&device, "least", 3)?;
    /// device.parallel_scatter("least", 5..9, least.scatter(Min).reset(), kernel!(|i, bins| bins.update(i % 2, i as u32)))?;
    /// assert_eq!(least.to_vec()?, [6, 5, u32::MAX]);
    /// # Ok::<(), granum::Error>(())
    /// ```
    pub fn reset(self) -> Self {
        Self { resets: true, ..self }
    }

    /// Promises that no iteration makes more than so many updates.
    ///
    /// A scatter that has to sort its updates needs this if the kernel makes them in a loop. Its time grows with
    /// the number, and it aborts when it has no room for an update. Other scatters ignore it.
    ///
    /// ```
    /// use granum::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let mut factorials = View::from_slice(&device, "factorials", &[1.0f64; 5])?;
    /// device.parallel_scatter("factors", 1..5, factorials.scatter(Prod).at_most(4), kernel!(|i, products| {
    ///     (i..5).for_each(|n| products.update(n, i as f64));
    /// }))?;
    /// assert_eq!(factorials.to_vec()?, [1.0, 1.0, 2.0, 6.0, 24.0]);
    /// # Ok::<(), granum::Error>(())
    /// ```
    pub fn at_most(self, updates: usize) -> Self {
        Self { most_updates: Some(updates), ..self }
    }
}

/// What the kernel of a scatter receives.
type Input<T, I, R, const N: usize> = (I, ScatterView<T, R, N, I>);

impl Device {
    /// Runs `kernel` for each index in `range`, and combines the items that it gives to
    /// [`update`](ScatterView::update) into the elements of `target`. They are there when the launch is done.
    ///
    /// The target's elements are the reducer's [partial results](Reduction::Partial). A reducer that is not commutative
    /// gets each element's items in the order of the range.
    ///
    /// ```
    /// use granum::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let keys = View::from_slice(&device, "keys", &[2u8, 0, 2, 2])?;
    /// let mut counts = View::<u32>::zeros(&device, "counts", 3)?;
    /// device.parallel_scatter("histogram", 0..4, counts.scatter(Sum), kernel!(|i, bins| bins.update(keys[i] as usize, 1)))?;
    /// assert_eq!(counts.to_vec()?, [1, 0, 3]);
    /// # Ok::<(), granum::Error>(())
    /// ```
    #[track_caller]
    pub fn parallel_scatter<P, T, R, const N: usize, B>(
        &self,
        label: &str,
        range: P,
        target: Scatter<'_, R::Partial, R, N>,
        kernel: Kernel<Input<T, P::Index, R, N>, (), B>,
    ) -> Result<()>
    where
        P: Policy,
        T: Element,
        R: Reduction<T, P::Index>,
        B: Body<Input<T, P::Index, R, N>, ()>,
    {
        let Scatter { view, reducer, resets, most_updates } = target;
        let (location, region, body) = (Location::caller(), range.region(), &kernel.0);
        let call = Call { device: self, label, location, region, reducer, body, types: PhantomData };
        let route = call.route(view, most_updates)?;
        if resets {
            view.fill(reducer.empty())?;
        }
        if view.is_contiguous() {
            return call.run(route, view);
        }
        let mut copy = view.to_contiguous()?;
        call.run(route, &mut copy)?;
        view.copy_from(&copy)
    }
}

/// One call of `parallel_scatter`, less its target.
struct Call<'a, T, I, R, const N: usize, B> {
    device: &'a Device,
    label: &'a str,
    location: &'static Location<'static>,
    region: Region,
    reducer: R,
    body: &'a B,
    types: PhantomData<(T, I)>,
}

enum Route {
    Copies,
    Atomic(Method),
    /// With room for so many updates from each iteration.
    Sorted(usize),
}

impl<T: Element, I: Position, R: Reduction<T, I>, const N: usize, B: Body<Input<T, I, R, N>, ()>>
    Call<'_, T, I, R, N, B>
{
    fn refuse(&self, reason: impl ToString) -> Error {
        Error::Kernel { kernel: self.label.into(), reason: reason.to_string() }
    }

    fn job(&self, log: Option<KernelSource>) -> Job {
        let captures = vec![Parameter::View(R::Partial::describe().atomic(), N)];
        let target = KernelSource { captures, ..kernel!(|| ()).0.source() };
        let kernels = [self.body.source(), target].into_iter().chain(log).collect();
        Job { index: I::SHAPE, reducer: Some(reducer_source(self.reducer)), kernels }
    }

    /// A launch over `region`, with all captures but those of the kernel that `log` gives.
    fn launch<'a>(
        &'a self,
        method: Method,
        region: Region,
        target: &'a View<R::Partial, N>,
        log: &dyn Fn() -> Option<KernelSource>,
    ) -> Result<Launch<'a>> {
        let plan = Plan::custom((typeid::of::<Self>(), method.number()), self.label, method.builder(), &|| {
            let job = self.job(log());
            analyse_scatter(&job, method).map(|analysis| (job, analysis))
        })?;
        let mut launch = Launch::new(self.label, self.location, region, plan);
        bind_reducer(self.reducer, &mut launch);
        self.body.bind(&mut launch);
        launch.push_view(target.argument(true));
        Ok(launch)
    }

    fn survey(&self) -> Result<Survey> {
        static SURVEYS: RwLock<BTreeMap<TypeId, Survey>> = RwLock::new(BTreeMap::new());
        if let Some(&known) = SURVEYS.read().unwrap_or_else(PoisonError::into_inner).get(&typeid::of::<Self>()) {
            return Ok(known);
        }
        let found = survey(&self.job(None)).map_err(|error| self.refuse(error))?;
        SURVEYS.write().unwrap_or_else(PoisonError::into_inner).insert(typeid::of::<Self>(), found);
        Ok(found)
    }

    /// Chooses the method, and finds what is wrong with the call before the target is touched.
    fn route(&self, target: &View<R::Partial, N>, most_updates: Option<usize>) -> Result<Route> {
        let (survey, info) = (self.survey()?, self.device.info());
        self.launch(Method::Host, self.region, target, &|| None)?.validate(&self.device.0)?;
        let has_atomics =
            !survey.needs_long_atomics || info.backend == Backend::Cuda || info.features.contains(&"atomic64");
        let why = match self.device.workgroup_limits() {
            _ if self.device.precision() == Precision::Exact && !survey.is_integral => {
                "`Precision::Exact` fixes their order"
            }
            None => return Ok(Route::Copies),
            Some(limits) if survey.is_atomic && has_atomics => {
                return Ok(Route::Atomic(Method::atomic(target.len(), R::Partial::LAYOUT.size, limits.shared_bytes)));
            }
            Some(_) => "this device has no atomics for the reducer",
        };
        let most = survey.updates.into_iter().chain(most_updates).min().ok_or_else(|| {
            self.refuse(format_args!(
                "its updates have to be sorted, since {why}, and it makes them in a loop; \
                 give the most that one iteration makes, as in `view.scatter(Sum).at_most(64)`"
            ))
        })?;
        if target.len() > sorted::LARGEST_TARGET {
            return Err(
                self.refuse(format_args!("its target has more than {} elements, and {why}", sorted::LARGEST_TARGET))
            );
        }
        Ok(Route::Sorted(most))
    }

    /// Scatters into `target`, which is contiguous.
    #[track_caller]
    fn run(&self, route: Route, target: &mut View<R::Partial, N>) -> Result<()> {
        match route {
            Route::Copies => self.through_copies(target),
            Route::Sorted(most) => self.by_sorting(target, most),
            Route::Atomic(method) => self
                .device
                .0
                .launch_scatter(&self.launch(method, self.region, target, &|| None)?, method != Method::Direct),
        }
    }
}

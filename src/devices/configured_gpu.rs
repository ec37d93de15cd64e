//! Opens a GPU through one API, and has it heed the user's choices and its own earlier runs.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use super::cache::Cache;
use super::card_api::CardApi;
use super::gpu::adapters;
use super::{Backend, Choice, NativeWork, OpenGpus, kernels_named};
use lendwatt_engine::{Batching, Device, Fault, Identity, Kernel, Work};

pub struct ConfiguredGpu<W> {
    device: Rc<dyn Device<W>>,
    api: CardApi,
    place: String,
    choice: Choice,
}

impl<W: NativeWork> ConfiguredGpu<W> {
    pub async fn open(api: CardApi, place: String, choice: Choice, gpus: OpenGpus) -> Result<Self, Fault> {
        let device: Rc<dyn Device<W>> = match api.backend {
            #[cfg(feature = "cuda")]
            Backend::Cuda => {
                let (cache, blocks) = (Cache(choice.cache.clone()), choice.tuning.cuda_blocks);
                gpus.share_or_open(&api, super::cuda::Cuda::open(&api, cache, blocks)).await?
            }
            _ => gpus.share_or_open(&api, adapters::open(&api)).await?,
        };
        Ok(Self { device, api, place, choice })
    }
}

impl<W: Work> ConfiguredGpu<W> {
    /// A choice holds for one model of card and one driver, among the same kernels.
    fn key(&self, kind: W::Kind) -> (&str, W::Kind, Backend, &str, &str, Vec<&str>) {
        let CardApi { backend, name, driver, .. } = &self.api;
        (W::NAME, kind, *backend, name, driver, self.kernels(kind).unwrap_or_default())
    }

    /// What wins under unusual tuning says little about a usual run.
    fn cache(&self) -> Cache {
        Cache(self.choice.cache.clone().filter(|_| self.choice.tuning == Default::default()))
    }
}

#[async_trait(?Send)]
impl<W: Work> Device<W> for ConfiguredGpu<W> {
    fn identity(&self) -> Identity {
        Identity { place: Some(self.place.clone()), ..self.device.identity() }
    }

    fn batching(&self) -> Batching {
        let (usual, tuning) = (self.device.batching(), self.choice.tuning);
        Batching {
            max_size: self.choice.batch_size.unwrap_or(usual.max_size).clamp(usual.unit, usual.max_size),
            batches_per_launch: tuning.batches_per_launch.unwrap_or(usual.batches_per_launch),
            flights: tuning.flights.unwrap_or(usual.flights),
            ..usual
        }
    }

    fn batch_time(&self) -> Duration {
        self.choice.tuning.batch_time.unwrap_or(self.device.batch_time())
    }

    fn kernels(&self, kind: W::Kind) -> Result<Vec<&'static str>, Fault> {
        kernels_named(self.device.kernels(kind)?, self.choice.kernel.as_deref())
    }

    async fn load(&self, kind: W::Kind, kernel: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        self.device.load(kind, kernel).await
    }

    fn remembered_kernel(&self, kind: W::Kind) -> Option<String> {
        String::from_utf8(self.cache().get(self.key(kind))?).ok()
    }

    fn remember_kernel(&self, kind: W::Kind, kernel: &str) {
        self.cache().put(self.key(kind), kernel.as_bytes());
    }
}

//! IndexedDB and Web Locks. The other half is `www/worker/store.ts`.

use async_trait::async_trait;
use js_sys::{Array, Promise};
use lendwatt_client::{Lock, Store, StoreError};
use wasm_bindgen::prelude::*;

use crate::js::settled;

#[wasm_bindgen]
extern "C" {
    // Its class is no global, so `instanceof` cannot tell.
    #[wasm_bindgen(is_type_of = JsValue::is_object)]
    #[derive(Clone)]
    pub type BrowserStore;

    /// For before a result is sent.
    #[wasm_bindgen(method, js_name = confirmLeases)]
    pub fn confirm_leases(this: &BrowserStore) -> Promise;
    #[wasm_bindgen(method, js_name = keys)]
    fn start_listing(this: &BrowserStore, prefix: &str) -> Promise;
    #[wasm_bindgen(method, js_name = read)]
    fn start_reading(this: &BrowserStore, key: &str) -> Promise;
    #[wasm_bindgen(method, js_name = write)]
    fn start_writing(this: &BrowserStore, key: &str, value: &str) -> Promise;
    #[wasm_bindgen(method, js_name = remove)]
    fn start_removing(this: &BrowserStore, key: &str) -> Promise;
    #[wasm_bindgen(method, js_name = claim)]
    fn start_locking(this: &BrowserStore, name: &str) -> Claim;

    type Claim;

    #[wasm_bindgen(method, getter, js_name = isGranted)]
    fn is_granted(this: &Claim) -> Promise;
    #[wasm_bindgen(method)]
    fn release(this: &Claim);
}

/// It exists before the lock is granted, so that giving up the wait releases the lock too.
struct ReleaseOnDrop(Claim);

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        self.0.release();
    }
}

#[async_trait(?Send)]
impl Store for BrowserStore {
    async fn keys(&self, prefix: &str) -> Result<Vec<String>, StoreError> {
        let keys: Array = settled(self.start_listing(prefix), StoreError::Browser).await?.unchecked_into();
        Ok(keys.iter().filter_map(|key| key.as_string()).collect())
    }

    async fn read(&self, key: &str) -> Result<Option<String>, StoreError> {
        Ok(settled(self.start_reading(key), StoreError::Browser).await?.as_string())
    }

    async fn write(&self, key: &str, value: &str) -> Result<(), StoreError> {
        settled(self.start_writing(key, value), StoreError::Browser).await.map(drop)
    }

    async fn remove(&self, key: &str) -> Result<(), StoreError> {
        settled(self.start_removing(key), StoreError::Browser).await.map(drop)
    }

    async fn try_lock(&self, name: &str) -> Result<Option<Lock>, StoreError> {
        let claim = ReleaseOnDrop(self.start_locking(name));
        Ok(settled(claim.0.is_granted(), StoreError::Browser)
            .await?
            .is_truthy()
            .then(|| Box::new(claim) as Lock))
    }
}

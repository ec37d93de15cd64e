//! A CPU worker, which the page's thread starts for the engine. It answers requests in order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::Level;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::Array;
use lendwatt_devices::cpu::Worker;
use lendwatt_engine::{Fault, Work};
use serde_wasm_bindgen::from_value;
use tokio::sync::oneshot;
use wasm_bindgen::prelude::*;
use web_sys::{MessageChannel, MessageEvent, MessagePort};

use crate::js::{Report, to_js};

pub struct CpuWorker {
    id: u32,
    port: MessagePort,
    waiting: Rc<RefCell<VecDeque<oneshot::Sender<JsValue>>>>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl CpuWorker {
    pub fn start() -> Result<Self, Fault> {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let channel = MessageChannel::new().map_err(|_| Fault::Failed("it has no message channel".into()))?;
        let (id, waiting) =
            (STARTED.fetch_add(1, Ordering::Relaxed), Rc::<RefCell<VecDeque<oneshot::Sender<_>>>>::default());
        let queue = waiting.clone();
        let listener = Closure::new(move |event: MessageEvent| {
            // The engine may have stopped listening.
            let _ = queue.borrow_mut().pop_front().map(|reply| reply.send(event.data()));
        });
        channel.port1().set_onmessage(Some(listener.as_ref().unchecked_ref()));
        Report::StartCpu { id, port: channel.port2().into() }.post();
        Ok(Self { id, port: channel.port1(), waiting, _listener: listener })
    }
}

impl<W: Work> Worker<W> for CpuWorker {
    /// A worker that has crashed answers with a string, which says why.
    fn search(&self, work: &W) -> LocalBoxFuture<'static, Result<W::Findings, Fault>> {
        let (sender, reply) = oneshot::channel();
        self.waiting.borrow_mut().push_back(sender);
        self.port.post_message(&Array::of2(&W::NAME.into(), &to_js(work))).expect("work is plain data");
        let read = |reply: JsValue| {
            let why = reply.as_string().unwrap_or_default();
            from_value(reply).map_err(|_| Fault::Failed(format!("its worker failed ({why})")))
        };
        reply.map(move |reply| read(reply.unwrap_or_default())).boxed_local()
    }
}

impl Drop for CpuWorker {
    fn drop(&mut self) {
        self.port.set_onmessage(None);
        self.port.close();
        Report::StopCpu { id: self.id }.post();
    }
}

/// What a CPU worker does with each request.
pub fn search_here<W: Work>(work: JsValue) -> Result<JsValue, JsValue> {
    Ok(to_js(&from_value::<W>(work)?.search_with_simd(Level::new())))
}

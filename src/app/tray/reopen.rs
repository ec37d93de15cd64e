//! macOS starts no second copy of a bundle that is running. It sends the first one a "reopen" Apple event.
//!
//! The usual receiver is the application's delegate, but winit has taken that place and passes the event on to no one.

#![expect(unsafe_code, reason = "it calls macOS")]

use std::sync::OnceLock;

use objc2::rc::Retained;
use objc2::runtime::{AnyObject, NSObject};
use objc2::{ClassType, class, define_class, msg_send, sel};

/// `kCoreEventClass` and `kAEReopenApplication`.
const EVENT_CLASS: u32 = u32::from_be_bytes(*b"aevt");
const EVENT_ID: u32 = u32::from_be_bytes(*b"rapp");

static ACTION: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "LendwattReopenHandler"]
    struct Handler;

    impl Handler {
        #[unsafe(method(handleEvent:withReplyEvent:))]
        fn handle(&self, _event: Option<&AnyObject>, _reply: Option<&AnyObject>) {
            if let Some(action) = ACTION.get() {
                action();
            }
        }
    }
);

pub fn set_action(action: impl Fn() + Send + Sync + 'static) {
    let _ = ACTION.set(Box::new(action));
}

/// On the main thread, once the application has launched. Before that, AppKit would put its own handler in this one's place.
pub fn listen() {
    // SAFETY: These are the types that Foundation declares, and the handler has the method that is named.
    let handler = unsafe {
        let handler: Retained<Handler> = msg_send![Handler::class(), new];
        let manager: Retained<AnyObject> = msg_send![class!(NSAppleEventManager), sharedAppleEventManager];
        let () = msg_send![
            &manager,
            setEventHandler: &*handler,
            andSelector: sel!(handleEvent:withReplyEvent:),
            forEventClass: EVENT_CLASS,
            andEventID: EVENT_ID,
        ];
        handler
    };
    // The manager does not retain it.
    std::mem::forget(handler);
}

//! Calls to the desktop's services over D-Bus.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::blocking::{Connection, Proxy};
use zbus::proxy::MethodFlags;
use zbus::zvariant::{DynamicType, Type};

pub struct Service {
    name: &'static str,
    path: &'static str,
    interface: &'static str,
}

/// MATE and Cinnamon have it too.
pub const GNOME: Service = Service {
    name: "org.gnome.SessionManager",
    path: "/org/gnome/SessionManager",
    interface: "org.gnome.SessionManager",
};
pub const KDE: Service = Service {
    name: "org.kde.Solid.PowerManagement.PolicyAgent",
    path: "/org/kde/Solid/PowerManagement/PolicyAgent",
    interface: "org.kde.Solid.PowerManagement.PolicyAgent",
};
pub const XFCE: Service = Service {
    name: "org.freedesktop.PowerManagement",
    path: "/org/freedesktop/PowerManagement/Inhibit",
    interface: "org.freedesktop.PowerManagement.Inhibit",
};
/// On the system's bus.
pub const LOGIND: Service = Service {
    name: "org.freedesktop.login1",
    path: "/org/freedesktop/login1",
    interface: "org.freedesktop.login1.Manager",
};

/// It connects when it is first called, and again if the connection has broken.
pub struct Bus {
    connect: fn() -> zbus::Result<Connection>,
    connection: Option<Connection>,
}

impl Bus {
    pub fn session() -> Self {
        Self { connect: Connection::session, connection: None }
    }

    pub fn system() -> Self {
        Self { connect: Connection::system, connection: None }
    }

    /// `None` if there is no such bus or service, or it refuses.
    pub fn call<R: DeserializeOwned + Type>(
        &mut self,
        service: &Service,
        method: &'static str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Option<R> {
        if self.connection.is_none() {
            self.connection = (self.connect)().ok();
        }
        let proxy =
            Proxy::new(self.connection.as_ref()?, service.name, service.path, service.interface).ok()?;
        // Another desktop's service may be installed, and must not be started.
        let reply = proxy.call_with_flags(method, MethodFlags::NoAutoStart.into(), arguments);
        if let Err(zbus::Error::InputOutput(_)) = reply {
            self.connection = None;
        }
        reply.ok()?
    }
}

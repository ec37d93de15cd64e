//! The app's tray icon and notifications, on a private session bus with stand-ins for the desktop.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use tempfile::{TempDir, tempdir};
use zbus::blocking::{Connection, connection};
use zbus::message::Header;
use zbus::zvariant::{OwnedValue, Value};

use crate::command_line::program;
use crate::contribute::running::Running;
use crate::relay::rig::eventually;
use crate::server::Served;

const MENU: &str = "com.canonical.dbusmenu";
/// It has no folder of services, so it can start none of this machine's.
const BUS_CONFIGURATION: &str = r#"<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
    <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

type Heard = Arc<Mutex<Vec<String>>>;

struct Notifications(Heard);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Notifications {
    #[expect(clippy::too_many_arguments, reason = "the specification has them")]
    fn notify(
        &self,
        _program: &str,
        _replaces: u32,
        _icon: &str,
        title: &str,
        text: &str,
        _actions: Vec<String>,
        _hints: HashMap<String, OwnedValue>,
        _timeout: i32,
    ) -> u32 {
        self.0.lock().unwrap().push(format!("{title}: {text}"));
        1
    }
}

struct Watcher(Heard);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, _service: &str, #[zbus(header)] header: Header<'_>) {
        self.0.lock().unwrap().push(header.sender().unwrap().to_string());
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

struct Desktop {
    bus: Child,
    address: String,
    connection: Connection,
    notifications: Heard,
    /// The bus name of each icon.
    icons: Heard,
    /// The app's data, its page, and its browser.
    folder: TempDir,
}

impl Desktop {
    fn new() -> Self {
        let folder = tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("bus.conf"), BUS_CONFIGURATION).unwrap();
        fs::write(path("index.html"), "<html>").unwrap();
        fs::write(path("browser"), "#!/bin/sh\necho \"$1\" >>\"$0.log\"\n").unwrap();
        fs::set_permissions(path("browser"), fs::Permissions::from_mode(0o700)).unwrap();

        let mut daemon = Command::new("dbus-daemon");
        daemon.args(["--print-address", "--config-file"]).arg(path("bus.conf")).stdout(Stdio::piped());
        let mut bus = daemon.spawn().expect("dbus-daemon is installed");
        let address = BufReader::new(bus.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let notifications = Heard::default();
        let icons = Heard::default();
        let connect = || {
            connection::Builder::address(address.as_str())?
                .serve_at("/org/freedesktop/Notifications", Notifications(notifications.clone()))?
                .serve_at("/StatusNotifierWatcher", Watcher(icons.clone()))?
                .name("org.freedesktop.Notifications")?
                .name("org.kde.StatusNotifierWatcher")?
                .build()
        };
        let connection = connect().unwrap();
        Self { bus, address, connection, notifications, icons, folder }
    }

    /// As if it had been left running for this server.
    fn app_working_for(&self, server: &str) -> Running {
        self.name_server(server);
        self.app_left_running()
    }

    fn app_left_running(&self) -> Running {
        fs::write(self.folder.path().join("app.json"), r#"{"version":1,"workload":"nice","wish":"run"}"#)
            .unwrap();
        self.app("")
    }

    fn name_server(&self, server: &str) {
        let gently =
            "backend = 'cpu'\nthreads = 1\nintensity = 5\npriority = 'normal'\npause-on-battery = false";
        let settings = format!("[nice]\napi-base = '{server}'\nmode = 'detailed'\n{gently}");
        fs::write(self.folder.path().join("settings.toml"), settings).unwrap();
    }

    fn app(&self, options: &str) -> Running {
        let folder = self.folder.path();
        let mut command = program(format!("app --no-open {options}").trim());
        command.arg("--site").arg(folder).env("HOME", folder).env("BROWSER", folder.join("browser"));
        command
            .envs(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"].map(|name| (name, &self.address)));
        command.env_remove("DISPLAY").stdin(Stdio::null());
        Running::spawn(&mut command, Some(folder))
    }

    #[track_caller]
    fn until_notified(&self, count: usize) -> Vec<String> {
        assert!(eventually(|| self.notifications.lock().unwrap().len() >= count));
        self.notifications.lock().unwrap().clone()
    }

    fn call_icon(
        &self,
        path: &str,
        interface: &str,
        method: &str,
        body: &(impl serde::Serialize + zbus::zvariant::DynamicType),
    ) -> zbus::Result<zbus::Message> {
        assert!(eventually(|| !self.icons.lock().unwrap().is_empty()));
        let icon = self.icons.lock().unwrap()[0].clone();
        self.connection.call_method(Some(icon), path, Some(interface), method, body)
    }

    /// Waits for an item of the menu whose label begins so, and gives its id.
    #[track_caller]
    fn menu_item(&self, label: &str) -> i32 {
        let find = || {
            let reply =
                self.call_icon("/MenuBar", MENU, "GetGroupProperties", &(Vec::<i32>::new(), vec!["label"]));
            let items: Vec<(i32, HashMap<String, OwnedValue>)> = reply.unwrap().body().deserialize().unwrap();
            let has_label = |value: &OwnedValue| <&str>::try_from(value).unwrap().starts_with(label);
            items.into_iter().find(|(_, properties)| properties.get("label").is_some_and(has_label))
        };
        let mut item = None;
        let look = || {
            item = find();
            item.is_some()
        };
        assert!(eventually(look), "the menu has no {label:?}");
        item.unwrap().0
    }

    #[track_caller]
    fn choose(&self, label: &str) {
        // The app may have quit before it answers, so the callers look for the effect.
        let _ = self.call_icon(
            "/MenuBar",
            MENU,
            "Event",
            &(self.menu_item(label), "clicked", Value::from(0), 0u32),
        );
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.bus.kill().unwrap();
        self.bus.wait().unwrap();
    }
}

#[test]
fn the_tray_pauses_for_a_time_opens_the_page_and_quits() {
    let desktop = Desktop::new();
    let app = desktop.app_working_for("local");
    desktop.choose("Pause for 1 hour");
    desktop.menu_item("Paused until ");
    desktop.choose("Pause until tomorrow");
    desktop.menu_item("Paused until 06:00");

    desktop.call_icon("/StatusNotifierItem", "org.kde.StatusNotifierItem", "Activate", &(0, 0)).unwrap();
    let opened = desktop.folder.path().join("browser.log");
    assert!(eventually(|| fs::read_to_string(&opened).is_ok_and(|url| url.contains("#ticket="))));

    desktop.choose("Quit");
    app.exits_with(0);
    assert_eq!(desktop.until_notified(0), [""; 0]);
}

#[test]
fn a_mistake_in_the_settings_at_login_is_told_with_its_line() {
    let desktop = Desktop::new();
    fs::write(desktop.folder.path().join("settings.toml"), "[nice]\nhours = 'at night'").unwrap();
    let _app = desktop.app_left_running();
    let told = &desktop.until_notified(1)[0];
    assert!(told.contains(": Line 2 of settings.toml, hours: It must be times"), "{told}");
}

#[test]
fn a_nice_number_and_a_failure_are_each_told_once() {
    let desktop = Desktop::new();
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 10");
    let _app = desktop.app_working_for(&server.1);
    desktop.until_notified(1);
    desktop.name_server(&format!("{}/wrong", server.1));
    let [find, failure]: [String; 2] = desktop.until_notified(2).try_into().unwrap();
    assert_eq!(find, "Lendwatt has made a find: 69 IS A NICE NUMBER IN BASE 10");
    assert!(failure.starts_with("Lendwatt has stopped working: Could not "), "{failure}");
}

#[test]
fn an_app_with_no_terminal_tells_why_it_cannot_start() {
    let desktop = Desktop::new();
    desktop.app("--log-file /dev/null/<b>").exits_with(2);
    let [told]: [String; 1] = desktop.until_notified(1).try_into().unwrap();
    assert!(told.starts_with("Lendwatt could not start: ") && told.contains("/&lt;b&gt;"), "{told}");
}

//! What an X server and its window manager tell.

use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::res::ConnectionExt as _;
use x11rb::protocol::screensaver::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, GetPropertyReply, Window};
use x11rb::rust_connection::RustConnection;

use crate::machine::FullScreen;
use crate::programs::{ProgramName, is_own_page};

/// In words of four bytes.
const LONGEST_PROPERTY: u32 = 64;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        _NET_ACTIVE_WINDOW,
        _NET_WM_NAME,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        SAVER_SUSPEND: b"SaverSuspend",
    }
}

/// It connects when it is first asked, and again if the connection has broken.
#[derive(Default)]
pub struct Display(Option<Session>);

impl Display {
    pub fn ask<T>(&mut self, question: impl Fn(&Session) -> Result<T, ReplyError>) -> Option<T> {
        if self.0.is_none() {
            self.0 = Session::connect();
        }
        let session = self.0.as_ref()?;
        // Some events go to every client, and would pile up.
        while let Ok(Some(_)) = session.connection.poll_for_event() {}
        let answer = question(session);
        if let Err(ReplyError::ConnectionError(_)) = answer {
            self.0 = None;
        }
        answer.ok()
    }
}

pub struct Session {
    connection: RustConnection,
    root: Window,
    atoms: Atoms,
}

impl Session {
    fn connect() -> Option<Self> {
        let (connection, screen) = RustConnection::connect(None).ok()?;
        let root = connection.setup().roots.get(screen)?.root;
        let atoms = Atoms::new(&connection).ok()?.reply().ok()?;
        Some(Self { connection, root, atoms })
    }

    pub fn full_screen(&self) -> Result<Option<FullScreen>, ReplyError> {
        let active = self.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        let Some(&window) = active.first().filter(|&&window| window != x11rb::NONE) else { return Ok(None) };
        match self.as_full_screen(window) {
            // It has just closed.
            Err(ReplyError::X11Error(_)) => Ok(None),
            answer => answer,
        }
    }

    fn as_full_screen(&self, window: Window) -> Result<Option<FullScreen>, ReplyError> {
        let state = self.numbers(window, self.atoms._NET_WM_STATE)?;
        if !state.contains(&self.atoms._NET_WM_STATE_FULLSCREEN)
            || state.contains(&self.atoms._NET_WM_STATE_HIDDEN)
            || self.is_screen_blank()
        {
            return Ok(None);
        }
        for title in [self.atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()] {
            if is_own_page(&self.text(window, title)?) {
                return Ok(None);
            }
        }
        // The name of this instance, and then the program's.
        let class = self.text(window, AtomEnum::WM_CLASS.into())?;
        Ok(Some(FullScreen(class.split('\0').rfind(|name| !name.is_empty()).map(ProgramName::of))))
    }

    /// A window that was left in full screen is in no one's way once the screen saver hides it.
    fn is_screen_blank(&self) -> bool {
        let info = self.connection.screensaver_query_info(self.root).ok().and_then(|it| it.reply().ok());
        info.is_some_and(|info| info.state == u8::from(screensaver::State::ON))
    }

    /// No request asks this. But the server keeps a resource for each client that has suspended it, and lists those.
    pub fn is_screen_saver_suspended(&self) -> Result<bool, ReplyError> {
        let clients = self.connection.res_query_clients()?.reply()?.clients;
        let questions = clients.iter().map(|it| self.connection.res_query_client_resources(it.resource_base));
        let questions = questions.collect::<Result<Vec<_>, _>>()?;
        // A client may have left meanwhile.
        let mut resources = questions.into_iter().filter_map(|it| it.reply().ok()).flat_map(|it| it.types);
        Ok(resources.any(|it| it.resource_type == self.atoms.SAVER_SUSPEND && it.count > 0))
    }

    fn numbers(&self, window: Window, name: Atom) -> Result<Vec<u32>, ReplyError> {
        Ok(self.property(window, name)?.value32().into_iter().flatten().collect())
    }

    fn text(&self, window: Window, name: Atom) -> Result<String, ReplyError> {
        Ok(String::from_utf8_lossy(&self.property(window, name)?.value).into())
    }

    fn property(&self, window: Window, name: Atom) -> Result<GetPropertyReply, ReplyError> {
        self.connection.get_property(false, window, name, AtomEnum::ANY, 0, LONGEST_PROPERTY)?.reply()
    }
}

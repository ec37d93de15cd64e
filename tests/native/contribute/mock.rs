//! HTTP servers that do as a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::server::Served;

#[derive(Clone)]
pub struct Call {
    /// In the order of connecting.
    number: usize,
    pub method: String,
    pub path: String,
    /// With its query.
    pub target: String,
    pub body: String,
}

/// Returns the server's URL. Each connection carries one request.
pub fn listen(answer: impl Fn(Call, &mut TcpStream) + Send + Sync + 'static) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let answer = answer.clone();
            std::thread::spawn(move || read_call(number, &stream).map(|call| answer(call, &mut stream)));
        }
    });
    url
}

fn read_call(number: usize, stream: &TcpStream) -> Option<Call> {
    let mut reader = BufReader::new(stream);
    let head =
        Vec::from_iter(reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(reader.take(length.unwrap_or(0))).ok()?;
    let mut words = head.first()?.split(' ').map(String::from);
    let (method, target) = (words.next()?, words.next()?);
    Some(Call { number, method, path: target.split('?').next()?.into(), target, body })
}

pub fn reply(stream: &mut TcpStream, status: u16, body: &str) {
    let head = format!("HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}", body.len());
    let _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
}

/// Our server, behind a gate that records each call and may answer it itself.
pub struct Gate {
    pub url: String,
    pub server: Arc<Served>,
    state: Arc<Mutex<State>>,
    _data: TempDir,
}

#[derive(Default)]
struct State {
    first_call: usize,
    calls: Vec<Call>,
    stand_in: Option<(&'static str, u16, String)>,
}

impl Gate {
    pub fn start(options: &str) -> Self {
        let (data, state) = (tempdir().unwrap(), Arc::<Mutex<State>>::default());
        let server = Arc::new(Served::logging_to(Stdio::null(), data.path(), options));
        let (behind, shared) = (Arc::downgrade(&server), state.clone());
        let url = listen(move |call, stream| {
            // Held throughout, so that a call is on record only with its effect.
            let mut state = shared.lock().unwrap();
            if call.method == "REOPEN" {
                *state = State { first_call: call.number + 1, ..State::default() };
            }
            if call.number < state.first_call {
                return;
            }
            state.calls.push(call.clone());
            match (&state.stand_in, behind.upgrade()) {
                (Some((path, status, body)), _) if *path == call.path => reply(stream, *status, body),
                (_, Some(server)) => {
                    let response = server.request(&call.method, &call.target, &call.body);
                    reply(stream, response.status().as_u16(), response.body());
                }
                (_, None) => {}
            }
        });
        Self { url, server, state, _data: data }
    }

    pub fn answer(&self, path: &'static str, status: u16, body: &str) {
        self.state.lock().unwrap().stand_in = Some((path, status, body.into()));
    }

    /// Lets all calls through again, and forgets those so far. It is a call itself, so that it comes after any
    /// that a killed client left waiting.
    pub fn reopen(&self) {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.write_all(b"REOPEN / HTTP/1.1\r\n\r\n").unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }

    /// Their bodies.
    pub fn calls(&self, path: &str) -> Vec<String> {
        let calls = &self.state.lock().unwrap().calls;
        calls.iter().filter(|call| call.path == path).map(|call| call.body.clone()).collect()
    }

    pub fn results(&self) -> Vec<Value> {
        self.server.get("/results")
    }
}

/// A call in hand keeps the server alive, so it is waited for.
impl Drop for Gate {
    fn drop(&mut self) {
        drop(self.state.lock());
    }
}

//! The native HTTP client, and servers that misbehave.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use lendwatt_client::native::{Network, server_url};
use lendwatt_client::{Http, MAX_REPLY_BYTES, Request, Response};

use super::mock::{Call, listen, reply};

const AMPLE: Duration = Duration::from_secs(60);

async fn post(
    timeout: Duration,
    answer: impl Fn(Call, &mut TcpStream) + Send + Sync + 'static,
) -> Result<Response, String> {
    let url = listen(answer);
    Network::to(&server_url(&url).unwrap())
        .unwrap()
        .send(Request { url: &url, json: Some("[1]"), headers: &[], timeout })
        .await
        .map_err(|why| why.to_string())
}

fn say(stream: &mut TcpStream, text: &str) {
    stream.write_all(format!("HTTP/1.1 {text}").as_bytes()).unwrap();
}

#[tokio::test]
async fn a_reply_comes_with_its_status_and_its_retry_after() {
    let response = post(AMPLE, |_, stream| say(stream, "429 \r\nRetry-After: 12\r\n\r\nBusy")).await.unwrap();
    assert_eq!(
        (response.status, response.retry_after.as_deref(), &*response.body),
        (429, Some("12"), "Busy")
    );
}

#[tokio::test]
async fn a_reply_may_be_as_long_as_the_limit_and_no_longer() {
    let longest = post(AMPLE, |_, stream| reply(stream, 200, &" ".repeat(MAX_REPLY_BYTES))).await;
    assert_eq!(longest.unwrap().body.len(), MAX_REPLY_BYTES);
    let endless = post(AMPLE, |_, stream| {
        say(stream, "200 \r\n\r\n");
        while stream.write_all(&[b' '; 4096]).is_ok() {}
    });
    assert_eq!(endless.await.err().unwrap(), "the reply has over 1048576 bytes");
}

#[tokio::test]
async fn a_reply_that_is_cut_off_or_hangs_is_a_failure() {
    const HALF: &str = "200 \r\nContent-Length: 8\r\n\r\n\"OK\"";
    assert!(post(AMPLE, |_, stream| say(stream, HALF)).await.is_err());
    let hanging = post(Duration::from_millis(200), |_, stream| {
        say(stream, HALF);
        let _ = stream.read(&mut [0]);
    });
    assert_eq!(hanging.await.err().unwrap(), "the server did not answer in time");
}

#[tokio::test]
async fn only_a_redirect_that_keeps_the_body_is_followed() {
    let moved = |status: u16| {
        move |call: Call, stream: &mut TcpStream| match &*call.path {
            "/new" => reply(stream, 200, &call.body),
            _ => say(stream, &format!("{status} \r\nLocation: /new\r\n\r\n")),
        }
    };
    assert_eq!(post(AMPLE, moved(308)).await.unwrap().body, "[1]");
    assert_eq!(post(AMPLE, moved(302)).await.err().unwrap(), "the server redirects to /new");
}

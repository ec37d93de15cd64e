//! A stratum pool. It takes any login that begins with `qz`, with the password `x` or the token.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use crate::chain::{Chain, Job, News};

const LOGIN_ID: &str = "login-7";

pub async fn start(chain: Arc<Chain>, tls: Option<TlsAcceptor>) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (chain, tls) = (chain.clone(), tls.clone());
            tokio::spawn(async move {
                stream.set_nodelay(true)?;
                match tls {
                    Some(tls) => serve(&chain, tls.accept(stream).await?).await,
                    None => serve(&chain, stream).await,
                }
            });
        }
    });
    Ok(address)
}

async fn serve(chain: &Chain, stream: impl AsyncRead + AsyncWrite + Unpin) -> Result<()> {
    let mut lines = BufReader::new(stream).lines();
    let login: Value = lines.next_line().await?.context("no login")?.parse()?;
    let (user, password) = (text(&login, "login"), text(&login, "pass"));
    if login["method"] != "login" || !user.starts_with("qz") || !["x", &chain.token].contains(&password) {
        // As careless as a pool might be.
        let refusal = refusal(&format!("Invalid login {user}:{password}\x1b[2J"));
        return send(lines.get_mut(), reply(&login, refusal)).await;
    }
    let (job, mut news) = chain.log_in();
    let welcome =
        json!({ "id": LOGIN_ID, "status": "OK", "extensions": ["keepalive"], "job": job.map(describe) });
    send(lines.get_mut(), reply(&login, json!({ "result": welcome }))).await?;
    loop {
        let line = tokio::select! {
            line = lines.next_line() => {
                let request = line?.context("the miner left")?.parse()?;
                reply(&request, answer(chain, &request))
            }
            news = news.recv() => match news? {
                News::Job(job) => {
                    let params = json!({ "clean_jobs": true, "job": describe(job) });
                    json!({ "jsonrpc": "2.0", "method": "job", "params": params }).to_string()
                }
                News::Text(text) => text,
                News::Close(_) => return Ok(()),
            },
        };
        send(lines.get_mut(), line).await?;
    }
}

fn answer(chain: &Chain, request: &Value) -> Value {
    let param = |name| text(request, name);
    match request["method"].as_str() {
        _ if param("id") != LOGIN_ID => refusal("Unauthenticated"),
        Some("keepalived") => json!({ "result": { "status": "KEEPALIVED" } }),
        Some("submit") => match chain.judge(param("job_id"), param("nonce"), Some(param("result"))) {
            Ok(()) => chain.answer().unwrap_or(json!({ "error": null, "result": { "status": "OK" } })),
            Err(why) => refusal(why),
        },
        _ => refusal("Unknown method"),
    }
}

fn describe(job: Job) -> Value {
    json!({
        "job_id": job.id,
        "mining_hash": job.header,
        "extranonce": job.extranonce,
        "difficulty": job.difficulty,
        "target": const_hex::encode(job.target().to_be_bytes::<64>()),
    })
}

fn text<'a>(request: &'a Value, param: &str) -> &'a str {
    request["params"][param].as_str().unwrap_or_default()
}

fn refusal(message: &str) -> Value {
    json!({ "error": { "code": -1, "message": message }, "result": null })
}

fn reply(request: &Value, mut fields: Value) -> String {
    if fields["id"].is_null() {
        fields["id"] = request["id"].clone();
    }
    fields.to_string()
}

async fn send(stream: &mut (impl AsyncWrite + Unpin), line: String) -> Result<()> {
    stream.write_all((line + "\n").as_bytes()).await?;
    Ok(stream.flush().await?)
}

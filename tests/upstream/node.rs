//! A node's miner port. It judges each result as it arrives, so it lacks the real one's queue that can overflow.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use quantus_miner_api::{ApiResponseStatus, MinerMessage, MiningRequest, read_message, write_message};
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Connection, Endpoint, Incoming, RecvStream, SendStream, TransportConfig};
use tokio::time::timeout;

use crate::chain::{Chain, News, Order};

const STEP_LIMIT: Duration = Duration::from_secs(10);
const IDLE_LIMIT: Duration = Duration::from_secs(60);

pub fn start(chain: Arc<Chain>, mut tls: rustls::ServerConfig, alpn: String) -> Result<SocketAddr> {
    tls.alpn_protocols = vec![alpn.into()];
    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(IDLE_LIMIT.try_into()?))
        .max_concurrent_bidi_streams(1u8.into())
        .max_concurrent_uni_streams(0u8.into());
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    config.transport_config(Arc::new(transport));
    let endpoint = Endpoint::server(config, ([127, 0, 0, 1], 0).into())?;
    let address = endpoint.local_addr()?;
    tokio::spawn(async move {
        while let Some(incoming) = endpoint.accept().await {
            tokio::spawn(serve(chain.clone(), incoming));
        }
    });
    Ok(address)
}

async fn serve(chain: Arc<Chain>, incoming: Incoming) -> Result<()> {
    let connection = timeout(STEP_LIMIT, incoming).await??;
    let reason = match timeout(STEP_LIMIT, authenticate(&chain, &connection)).await {
        Err(_) => "auth timeout".into(),
        Ok(None) => "auth failed".into(),
        Ok(Some((outgoing, incoming))) => tokio::select! {
            reason = send_news(&chain, outgoing) => reason?,
            () = take_results(&chain, incoming) => String::new(),
        },
    };
    connection.close(0u8.into(), reason.as_bytes());
    Ok(())
}

async fn authenticate(chain: &Chain, connection: &Connection) -> Option<(SendStream, RecvStream)> {
    let (outgoing, mut incoming) = connection.accept_bi().await.ok()?;
    let first = read_message(&mut incoming).await.ok()?;
    matches!(first, MinerMessage::Ready { token } if token.trim() == chain.token)
        .then_some((outgoing, incoming))
}

/// Returns the reason to close with.
async fn send_news(chain: &Chain, mut stream: SendStream) -> Result<String> {
    let (job, mut news) = chain.log_in();
    let mut first = job.map(News::Job);
    loop {
        match if let Some(first) = first.take() { first } else { news.recv().await? } {
            News::Job(job) => {
                let difficulty = job.difficulty.to_string();
                let request = MiningRequest { job_id: job.id, mining_hash: job.header, difficulty };
                write_message(&mut stream, &MinerMessage::NewJob(request)).await?;
            }
            News::Text(text) => {
                stream.write_all(&[&(text.len() as u32).to_be_bytes(), text.as_bytes()].concat()).await?;
            }
            News::Close(reason) => return Ok(reason),
        }
    }
}

/// Nothing is acknowledged: the only sign of a win is the next job.
async fn take_results(chain: &Chain, mut stream: RecvStream) {
    while let Ok(message) = read_message(&mut stream).await {
        if let MinerMessage::JobResult(result) = message
            && result.status == ApiResponseStatus::Completed
            && chain.judge(&result.job_id, &result.work.unwrap_or_default(), None).is_ok()
        {
            chain.obey(Order::Job(Default::default()));
        }
    }
}
